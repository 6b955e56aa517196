/* Pool.mch for 12 processes, with sets as bits and each transition as one step. */
#define EACH(step) step(1) step(2) step(4) step(8) step(16) step(32) step(64) step(128) \
    step(256) step(512) step(1024) step(2048)
#define INVARIANT (!(ready & waiting) && !(running & (ready | waiting)) && \
    !(running & (running - 1)) && (running || !ready))
#define STEP(guard, effect) :: d_step { guard -> effect; assert(INVARIANT) }

#define SPAWN(p) STEP(!((running | ready | waiting) & p), waiting = waiting | p)
#define REMOVE(p) STEP(waiting & p, waiting = waiting ^ p)
#define WAKE(p) STEP(waiting & p, waiting = waiting ^ p; \
    if :: running -> ready = ready | p :: else -> running = p fi)
#define SWAP(p) STEP(running && (ready & p), \
    waiting = waiting | running; running = p; ready = ready ^ p)

short running, ready, waiting;

active proctype pool() {
    do
    EACH(SPAWN) EACH(REMOVE) EACH(WAKE) EACH(SWAP)
    STEP(running && !ready, waiting = waiting | running; running = 0)
    od
}
