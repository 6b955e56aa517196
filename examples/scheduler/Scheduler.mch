/*? A process scheduler for one processor, after the case study in Gupta's thesis on testing
    functional requirements with B. Four of its twenty requirements conflict with others, and are
    amended here; each of the four says how. ?*/
MACHINE Scheduler

SETS
    PID = {p1, p2, p3, p4, p5, p6};
    STATE = {Created, Ready, Running, Waiting, Terminated};
    OUTCOME = {OK, MemoryFull, AlreadyExists, UnknownProcess, BusyProcess, NoActiveProcess}

DEFINITIONS
    having(s) == dom(state |> {s});
    /* A terminated process is only remembered: its identifier is free again. */
    known == dom(state |>> {Terminated});
    idle == (having(Running) = {});
    dispatch(pid) == IF idle THEN state(pid) := Running ELSE state(pid) := Ready END

VARIABLES state

INVARIANT
    /*@REQ: REQ1 @*/ /*? An identifier stands for one process, which is in one state. ?*/
    state : PID +-> STATE &
    card(having(Running)) <= 1 &
    /*@REQ: REQ2 @*/ /*? The processor is idle only while no process is ready. ?*/
    (idle => having(Ready) = {})

INITIALISATION
    /*@REQ: REQ3 @*/ /*? The scheduler starts idle, with no processes. ?*/
    state := {}

OPERATIONS
    /*? Brings a new process into the system. ?*/
    outcome <-- create(pid) =
    PRE pid : PID THEN
        IF known = PID THEN
            /*@REQ: REQ5 @*/ /*? create fails with MemoryFull when every identifier is in use. ?*/
            outcome := MemoryFull
        ELSIF pid : known THEN
            /*@REQ: REQ6 @*/ /*? create fails with AlreadyExists for an identifier in use. ?*/
            outcome := AlreadyExists
        ELSE
            /*@REQ: REQ4 @*/ /*? create adds a process in the created state. ?*/
            outcome := OK || state(pid) := Created
        END
    END;

    /*? Ends a process. ?*/
    outcome <-- delete(pid) =
    PRE pid : PID THEN
        IF pid /: known THEN
            /*@REQ: REQ8 @*/ /*? delete fails with UnknownProcess for an unknown process. ?*/
            outcome := UnknownProcess
        ELSIF state(pid) : {Ready, Running} THEN
            /*@REQ: REQ9 @*/ /*? delete fails with BusyProcess for a ready or running process. ?*/
            outcome := BusyProcess
        ELSE
            /*@REQ: REQ7 @*/
            /*? delete terminates a process that is waiting or not yet admitted. (Amended: the
                original takes a running process, which REQ9 refuses.) ?*/
            outcome := OK || state(pid) := Terminated
        END
    END;

    /*? Lets a process compete for the processor. ?*/
    outcome <-- admit(pid) =
    PRE pid : PID THEN
        IF pid /: known THEN
            /*@REQ: REQ12 @*/ /*? admit fails with UnknownProcess for an unknown process. ?*/
            outcome := UnknownProcess
        ELSIF state(pid) : {Ready, Running} THEN
            /*@REQ: REQ13 @*/ /*? admit fails with BusyProcess for a ready or running process. ?*/
            outcome := BusyProcess
        ELSIF state(pid) = Waiting THEN
            /*@REQ: REQ10 @*/
            /*? admit makes a waiting process ready. (Amended to keep REQ2: an idle scheduler runs
                it at once.) ?*/
            outcome := OK || dispatch(pid)
        ELSE
            /*@REQ: REQ11 @*/
            /*? admit makes a created process ready. (Amended to keep REQ2: an idle scheduler runs
                it at once.) ?*/
            outcome := OK || dispatch(pid)
        END
    END;

    /*? Takes the processor from the running process, which then waits. ?*/
    swap =
    IF idle THEN
        /*@REQ: REQ16 @*/ /*? swap does nothing while the scheduler is idle. ?*/
        skip
    ELSIF having(Ready) = {} THEN
        /*@REQ: REQ15 @*/ /*? swap leaves the scheduler idle when no process is ready. ?*/
        state := state <+ having(Running) * {Waiting}
    ELSE
        /*@REQ: REQ14 @*/ /*? swap gives the processor to any one of the ready processes. ?*/
        ANY next WHERE next : having(Ready) THEN
            state := state <+ having(Running) * {Waiting} <+ {next |-> Running}
        END
    END;

    /*? Takes the processor from the running process, which stays ready. ?*/
    outcome <-- interrupt(pid) =
    PRE pid : PID THEN
        IF pid /: known THEN
            /*@REQ: REQ18 @*/ /*? interrupt fails with UnknownProcess for an unknown process. ?*/
            outcome := UnknownProcess
        ELSIF state(pid) /= Running THEN
            /*@REQ: REQ19 @*/
            /*? interrupt fails with NoActiveProcess for a process that is not running. ?*/
            outcome := NoActiveProcess
        ELSE
            /*@REQ: REQ17 @*/
            /*? interrupt makes the running process ready. (Amended to keep REQ2: another ready
                process runs at once, or this one again if there is none.) ?*/
            ANY next WHERE next : having(Ready) or (having(Ready) = {} & next = pid) THEN
                outcome := OK || state := state <+ {pid |-> Ready} <+ {next |-> Running}
            END
        END
    END;

    /*@REQ: REQ20 @*/ /*? status lists the processes in each of the five states. ?*/
    created, ready, running, waiting, terminated <-- status =
    BEGIN
        created := having(Created) ||
        ready := having(Ready) ||
        running := having(Running) ||
        waiting := having(Waiting) ||
        terminated := having(Terminated)
    END
END
