/*? A scheduler kept as three sets. Its size is set with --set-size. ?*/
MACHINE Pool
SETS PID
VARIABLES running, ready, waiting
INVARIANT
    running <: PID & ready <: PID & waiting <: PID &
    ready /\ waiting = {} &
    running /\ (ready \/ waiting) = {} &
    card(running) <= 1 &
    (running = {} => ready = {})
INITIALISATION running, ready, waiting := {}, {}, {}
OPERATIONS
    spawn(p) = PRE p : PID & p /: running \/ ready \/ waiting THEN waiting := waiting \/ {p} END;
    remove(p) = PRE p : waiting THEN waiting := waiting - {p} END;
    wake(p) =
    PRE p : waiting THEN
        waiting := waiting - {p} ||
        IF running = {} THEN running := {p} ELSE ready := ready \/ {p} END
    END;
    swap =
    PRE running /= {} THEN
        waiting := waiting \/ running ||
        IF ready = {} THEN running := {}
        ELSE ANY p WHERE p : ready THEN running := {p} || ready := ready - {p} END
        END
    END
END
