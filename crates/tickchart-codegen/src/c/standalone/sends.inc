/* Enters the initial states with `enter`, which does not see the sends so far. */
static void enter_before_sends(TickData *d, void (*enter)(TickData *, Real), Real delta_time) {
    int32_t queues[QUEUE_FLAGS + 1];
    set_sends(d, 0, ENTERING);
    hide_queues(d, queues);
    enter(d, delta_time);
    show_queues(d, queues);
    set_sends(d, 0, ENTERED);
}

/* A tick in which sends wait. Each repeat of a signal gets a further reaction, in which no time passes. */
static void tick_with_sends(TickData *d) {
    bool emitted[OUTPUT_SIGNALS + 1] = {false};
    int32_t queues[QUEUE_FLAGS + 1];
    if (d->@PHASE@ == PHASE_RESET) {
        enter_before_sends(d, react_once, d->deltaT);
        if (d->@PHASE@ == PHASE_RESET) {
            set_sends(d, 0, RUNNING);
            return;
        }
        note_outputs(d, emitted);
        if (d->sends.is_held_back) react_once(d, 0);
    } else {
        set_sends(d, 0, RUNNING);
        react_once(d, d->deltaT);
    }
    hide_queues(d, queues);
    for (int turn = 1; turn < d->sends.turns; turn++) {
        note_outputs(d, emitted);
        set_sends(d, turn, RUNNING);
        react_once(d, 0);
    }
    show_queues(d, queues);
    show_outputs(d, emitted);
    forget_sends(d);
}
