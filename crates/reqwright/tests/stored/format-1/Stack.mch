MACHINE Stack
SETS ITEM = {a, b}
CONSTANTS capacity
PROPERTIES capacity : 1..2
VARIABLES items
INVARIANT items : seq(ITEM) & size(items) <= capacity
INITIALISATION items := []
OPERATIONS
    /*@REQ: PUSH @*/
    push(item) = PRE item : ITEM & size(items) < capacity THEN items := items <- item END;
    /*@REQ: POP @*/
    top <-- pop = PRE items /= [] THEN top := last(items) || items := front(items) END;
    all <-- contents = all := items
END
