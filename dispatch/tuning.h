/* The constants that trade one cost for another, each with its reason. None of them can change a
 * verdict. After changing one, compare bench/bench_overheads.py and bench/bench_guards.py. */
#ifndef GK_DISPATCH_TUNING_H
#define GK_DISPATCH_TUNING_H

enum {
    /* Witnesses */

    /* How far prefetches run ahead of the words that are compared: enough loads in flight to hide
     * the wait for memory. A witness with fewer words does not prefetch. */
    GK_WORD_LOOKAHEAD = 64,
    /* Evidence with fewer words takes about as much room as its place in the table of shared
     * evidence would. */
    GK_FEWEST_SHARED_WORDS = 16,

    /* Sites. Credit is counted in hits, and time in visits of the site. */

    /* A recording takes about as long as this many hits save. */
    GK_RECORDING_COST = 16,
    /* Plain hits earn no credit beyond this, so a long calm does not pay for endless recordings. */
    GK_AMPLE_CREDIT = 32 * GK_RECORDING_COST,
    /* From this many ops, a subtree is large: skipping it saves far more than finding its witness
     * costs. */
    GK_LARGE_SUBTREE = 24,
    /* The recordings that a new site may make before any of them has hit. A large site risks more,
     * because it has more to gain. */
    GK_SMALL_SITE_RECORDINGS = 4,
    GK_LARGE_SITE_RECORDINGS = 8,
    /* What a large site earns when it finds that its values take turns. It is more than one
     * recording costs, so that each round covers more of them. */
    GK_ROTATION_BONUS = 3 * GK_RECORDING_COST,
    /* How long a site keeps a witness whose value has not come back. A large site may be serving
     * the layers of a model in turn, so it waits for more layers than a model has. */
    GK_SMALL_SITE_PATIENCE = 8,
    GK_LARGE_SITE_PATIENCE = 1024,
    /* How long a site that does not pay is passed over. The time doubles with each failure, so
     * that wasted recordings fade, but a program that calms down still gets its witnesses. */
    GK_FIRST_SLEEP = 128,
    GK_LONGEST_SLEEP = 1 << 16,
    /* With this many hits a witness has paid for itself, so a change that then breaks it is not
     * counted against the op that read it. */
    GK_MATURE_HITS = 256,
    /* An op that has broken this many younger witnesses is left out of all later ones. Once may be
     * a program's warm-up; twice is a counter or a cache. */
    GK_MAX_BREAKS = 2,
    /* The witnesses that a plan may publish to all threads. Each lasts as long as the plan, so this
     * bounds their memory. */
    GK_MAX_PUBLISHED_WITNESSES = 8,
    /* From this many operands, a test that they are distinct first compares them with those of the
     * last check. Fewer are hashed as quickly. */
    GK_MANY_OPERANDS = 8,

    /* Probes */

    /* Every hit runs all the probes first, so they must be few. */
    GK_MAX_PROBES = 4,
    /* The loads on a probe's way to its check. It bounds the size of a plan's own struct. */
    GK_PROBE_MAX_LOADS = 32,
    /* A probe has at most one op in this many of its program's. A longer one saves too little. */
    GK_PROBE_SHORTCUT_RATIO = 4,
    /* A probe that passes this many times in a row is dropped: its entry is the right one now. */
    GK_PROBE_CHANCES = 64,

    /* Trails */

    /* The cache line of x86-64 and of ARM's server cores. */
    GK_LINE_SIZE = 64,
    /* With its two other members, a trail is twelve lines itself, which a check must fetch too. */
    GK_TRAIL_MAX_LINES = 94,
    /* Past the first lines of an array, the processor fetches ahead by itself. */
    GK_TRAIL_LEADING_BYTES = 4 * GK_LINE_SIZE,
    /* How much is prefetched of the words of a witness whose turn is next: a page, after which the
     * comparison's own lookahead is under way. */
    GK_TRAIL_MAX_WORD_BYTES = 4096,
    /* The checks after which a trail is laid again. That costs several checks, so it is rare; but
     * it comes soon after a recording, once the witnesses have had time to settle. */
    GK_TRAIL_PERIOD = 1024,
    GK_TRAIL_DELAY = 16,

    /* The cache's index */

    /* A lookup hashes a key for each group, so more groups cost more than the entries that they
     * would turn away. */
    GK_INDEX_MAX_GROUPS = 16,
    /* Enough for yes-or-no flags alone to tell all the entries of a full cache apart. */
    GK_KEY_MAX_COLUMNS = 16,
    /* The loads and checks of one key, whose values are on the stack, and of one of its columns.
     * A constraint that needs more is left to the entry's plan. */
    GK_KEY_MAX_STEPS = 256,
    GK_CONSTRAINT_MAX_STEPS = 128,
    /* So sparse that a lookup nearly always ends at its first bucket. */
    GK_BUCKETS_PER_KEY = 4,
    /* A bucket's prefetch hints are written on one hit in this many, since a write takes the line
     * from other threads. */
    GK_HITS_PER_HINT = 64,
    /* The lines of words that a bucket prefetches: those of an entry with 16 guards. */
    GK_BUCKET_PREFETCHED_LINES = 6,
};

#endif
