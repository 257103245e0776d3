enum { STATE_COUNT = sizeof states / sizeof *states };

static int parent_of(int state) { return state == 0 ? -1 : regions[states[state].region].parent; }

static bool is_in(const TickData *d, int state) {
    if (state == 0) return d->@PHASE@ == PHASE_RUNNING || d->@PHASE@ == PHASE_FINISHED;
    const void *active = (const char *)d + regions[states[state].region].offset;
    return *(const int32_t *)active == states[state].number;
}

/* Leaves the active state of a region, after those inside it. The root's region is -1. */
static void walk_out(TickData *d, int region) {
    int state = 0;
    while (state < STATE_COUNT && !(states[state].region == region && is_in(d, state))) state++;
    if (state == STATE_COUNT) return;
    for (int inner = states[state].first_region; inner >= 0; inner = regions[inner].next) walk_out(d, inner);
    if (states[state].leave) states[state].leave(d);
}

/* Enters a state, and inside it those that lead to `target`, or else the initial ones. */
static void walk_in(TickData *d, int state, int target) {
    if (states[state].enter) states[state].enter(d);
    for (int region = states[state].first_region; region >= 0; region = regions[region].next) {
        int inner = target;
        while (inner > 0 && states[inner].region != region) inner = parent_of(inner);
        walk_in(d, inner > 0 ? inner : regions[region].initial, target);
    }
}

void @_stop(TickData *d) {
    begin_step(d, 0);
    if (is_in(d, 0)) walk_out(d, -1);
    else d->@PHASE@ = PHASE_STOPPED;
}

bool @_force(TickData *d, @_State state) {
    if ((unsigned)state >= STATE_COUNT || states[state].is_connector) return false;
    /* What is active above the target stays. */
    int top = (int)state;
    for (int above = parent_of(top); above >= 0; above = parent_of(above)) {
        if (!is_in(d, above)) top = above;
    }
    begin_step(d, 0);
    walk_out(d, states[top].region);
    walk_in(d, top, (int)state);
    d->@PHASE@ = PHASE_RUNNING;
    return true;
}

bool @_is_active(const TickData *d, @_State state) { return (unsigned)state < STATE_COUNT && is_in(d, (int)state); }

bool @_is_finished(const TickData *d) { return d->@PHASE@ == PHASE_FINISHED; }

const char *@_state_name(@_State state) { return (unsigned)state < STATE_COUNT ? states[state].name : ""; }
