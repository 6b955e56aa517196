/* examples/scheduler/Scheduler.mch for 9 processes, with a set of bits for each state and each
   transition as one step. A call that is refused, and `status`, are steps that change nothing. */
#define EACH(step) step(1) step(2) step(4) step(8) step(16) step(32) step(64) step(128) step(256)
#define KNOWN (created | ready | running | waiting)
#define BUSY (ready | running)
#define INVARIANT (!(running & (running - 1)) && (running || !ready))
#define STEP(guard, effect) :: d_step { guard -> effect; assert(INVARIANT) }
#define RELEASE(p) created = created & ~p; waiting = waiting & ~p

#define CREATE(p) STEP(true, \
    if :: KNOWN & p :: else -> created = created | p; terminated = terminated & ~p fi)
#define DELETE(p) STEP(true, \
    if :: KNOWN & ~BUSY & p -> RELEASE(p); terminated = terminated | p :: else fi)
#define ADMIT(p) STEP(true, if :: KNOWN & ~BUSY & p -> RELEASE(p); \
    if :: running -> ready = ready | p :: else -> running = p fi :: else fi)
#define SWAP(p) STEP(running && (ready & p), \
    waiting = waiting | running; running = p; ready = ready ^ p)
#define INTERRUPT_FOR(p) STEP(running && (ready & p), ready = ready ^ p | running; running = p)
#define INTERRUPT_IN_VAIN(p) STEP(!(running & p) || !ready, skip)

short created, ready, running, waiting, terminated;

active proctype scheduler() {
    do
    EACH(CREATE) EACH(DELETE) EACH(ADMIT) EACH(SWAP) EACH(INTERRUPT_FOR) EACH(INTERRUPT_IN_VAIN)
    STEP(!ready, waiting = waiting | running; running = 0)
    STEP(true, skip)
    od
}
