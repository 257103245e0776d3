#include "crowd.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void must(tickchart_status status) {
    if (status != TICKCHART_OK) {
        fprintf(stderr, "%s\n", tickchart_last_error());
        exit(1);
    }
}

void *allocate(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory) {
        fprintf(stderr, "out of memory\n");
        exit(1);
    }
    return memory;
}

Crowd crowd_new(tickchart_chart chart, uint32_t count) {
    Crowd crowd = {.count = count, .chart = chart};
    crowd.inputs = allocate(count, workload.input_size);
    crowd.plain = allocate(count, workload.actor_size);
    crowd.bound = allocate(count, workload.actor_size);
    crowd.instances = allocate(count, sizeof *crowd.instances);
    for (size_t index = 0; index < workload.field_count; index++) {
        const Field *field = &workload.fields[index];
        crowd.fields[index] = (tickchart_field){0, field->direction, field->element, field->offset};
        must(tickchart_find_var(chart, field->name, &crowd.fields[index].var));
    }
    must(tickchart_bind_fields(chart, crowd.fields, workload.field_count, workload.actor_size));
    for (size_t index = 0; index < workload.event_count; index++) {
        must(tickchart_find_signal(chart, workload.events[index], &crowd.signals[index]));
    }
    for (uint32_t slot = 0; slot < count; slot++) {
        must(tickchart_create(chart, &crowd.instances[slot]));
        workload.start(crowd.plain + slot * workload.actor_size);
    }
    must(tickchart_tick_all(chart, DELTA_TIME));
    return crowd;
}

void crowd_free(Crowd *crowd) {
    free(crowd->inputs);
    free(crowd->plain);
    free(crowd->bound);
    free(crowd->instances);
    must(tickchart_unload(crowd->chart));
}

static uint64_t next_noise(uint64_t *state) {
    *state += 0x9e3779b97f4a7c15u;
    uint64_t noise = (*state ^ *state >> 32) * 0xd6e8feb86659fd93u;
    noise = (noise ^ noise >> 32) * 0xd6e8feb86659fd93u;
    return noise ^ noise >> 32;
}

void crowd_disturb(Crowd *crowd) {
    for (uint32_t slot = 0; slot < crowd->count; slot++) {
        workload.disturb(crowd->inputs + slot * workload.input_size, next_noise(&crowd->random), crowd->ticks);
    }
    crowd->ticks++;
}

void crowd_fill(const Crowd *crowd, const char *inputs, char *actors) {
    for (uint32_t slot = 0; slot < crowd->count; slot++) {
        memcpy(actors + slot * workload.actor_size, inputs + slot * workload.input_size, workload.input_size);
    }
}

void crowd_send_events(const Crowd *crowd, const char *inputs) {
    for (uint32_t slot = 0; workload.event_count > 0 && slot < crowd->count; slot++) {
        uint8_t event = (uint8_t)inputs[slot * workload.input_size];
        if (event != 0) {
            must(tickchart_send(crowd->instances[slot], crowd->signals[event - 1], NULL, 0));
        }
    }
}

void crowd_set_inputs(const Crowd *crowd, const char *inputs) {
    const tickchart_field *end = crowd->fields + workload.field_count;
    for (uint32_t slot = 0; slot < crowd->count; slot++, inputs += workload.input_size) {
        // Inputs come first, and are bools or floats.
        for (const tickchart_field *field = crowd->fields; field < end && field->direction == TICKCHART_FIELD_INPUT;
             field++) {
            if (field->element == TICKCHART_U8) {
                must(tickchart_set_input_bool(crowd->instances[slot], field->var, (uint8_t)inputs[field->offset]));
            } else {
                float value;
                memcpy(&value, inputs + field->offset, sizeof value);
                must(tickchart_set_input_float(crowd->instances[slot], field->var, value));
            }
        }
    }
}

void crowd_compare(const Crowd *crowd) {
    for (const Field *field = workload.fields; field < workload.fields + workload.field_count; field++) {
        for (uint32_t slot = 0; field->direction != TICKCHART_FIELD_INPUT && slot < crowd->count; slot++) {
            size_t at = slot * workload.actor_size + field->offset;
            const char *plain = crowd->plain + at, *bound = crowd->bound + at;
            if (field->element == TICKCHART_U8 ? *plain != *bound : memcmp(plain, bound, sizeof(float)) != 0) {
                fprintf(stderr, "%s of instance %u differs after %u ticks\n", field->name, slot, crowd->ticks);
                exit(1);
            }
        }
    }
}
