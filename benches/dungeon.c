// The chart that dungeon.py writes, as one switch with a case for each innermost state.
#include "workload.h"

typedef struct {
    float urge;
    uint8_t leave, side;
} Whims;

typedef struct {
    Whims in;
    int32_t place, steps;
} Wanderer;

#define SPOT(here, threshold, onward, left, right)                                                                     \
    case here:                                                                                                         \
        if (wanderer->in.leave) {                                                                                      \
            wanderer->place = wanderer->in.side ? (left) : (right);                                                    \
        } else if (wanderer->in.urge > (threshold)) {                                                                  \
            wanderer->steps++;                                                                                         \
            wanderer->place = onward;                                                                                  \
        }                                                                                                              \
        break;

static void tick(void *actors, size_t count, float delta_time) {
    (void)delta_time;
    for (Wanderer *wanderer = actors, *end = wanderer + count; wanderer < end; wanderer++) {
        switch (wanderer->place) {
#include "dungeon_cases.inc"
        }
    }
}

static void start(void *actor) {
    (void)actor;
}

// Actors change rooms often at first, which spreads them out. Then about 6% take a transition in a tick.
static void disturb(void *inputs, uint64_t noise, uint32_t tick_number) {
    Whims *in = inputs;
    in->leave = (uint8_t)once_in(&noise, tick_number < WARM_UP_TICKS / 2 ? 2 : 64);
    in->side = noise & 1;
    in->urge = (float)(noise >> 1 & 4095) / 4096;
}

static const Field fields[] = {
    INPUT(Wanderer, urge, F32),   INPUT(Wanderer, leave, U8),   INPUT(Wanderer, side, U8),
    OUTPUT(Wanderer, place, I32), OUTPUT(Wanderer, steps, I32),
};

const Workload workload = {sizeof(Wanderer), sizeof(Whims), fields, COUNT(fields), NULL, 0, start, disturb, tick};
