// A guard whose plain C and trace come from the folder that `--reference` names.
#define main reference_main
#include "guard_switch.c" // NOLINT(bugprone-suspicious-include): its functions are static
#undef main

#include "workload.h"

static void tick(void *actors, size_t count, float delta_time) {
    guards_tick(actors, count, delta_time);
}

static void start(void *actor) {
    spawn(actor);
}

// Each actor replays the trace from a place of its own. They are asked in order.
static void disturb(void *inputs, uint64_t noise, uint32_t tick_number) {
    static uint32_t ticks_begun, slot;
    (void)noise;
    if (ticks_begun == 0) {
        make_trace(1);
    }
    slot = ticks_begun == tick_number + 1 ? slot + 1 : 0;
    ticks_begun = tick_number + 1;
    *(Inputs *)inputs = trace[(mix(slot) + tick_number) % TRACE_LENGTH];
}

static const Field fields[] = {
    INPUT(Guard, distance, F32),  INPUT(Guard, health, F32), INPUT(Guard, seesPlayer, U8),
    INPUT(Guard, heardNoise, U8), INPUT(Guard, hit, U8),     OUTPUT(Guard, anim, I32),
    OUTPUT(Guard, ammo, I32),     OUTPUT(Guard, speed, F32), OUTPUT(Guard, aiming, U8),
    OUTPUT(Guard, flinching, U8), OUTPUT(Guard, fire, U8),
};

const Workload workload = {sizeof(Guard), sizeof(Inputs), fields, COUNT(fields), NULL, 0, start, disturb, tick};
