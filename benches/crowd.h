// The same actors twice: as plain C, and as instances of the chart.
#ifndef CROWD_H
#define CROWD_H

#include "workload.h"

enum { MOST_FIELDS = 16, MOST_EVENTS = 16 };

typedef struct {
    uint32_t count, ticks;
    uint64_t random;
    // The inputs for the next tick, one after the other.
    char *inputs;
    char *plain;
    // The structs that the chart's fields are bound to.
    char *bound;
    tickchart_chart chart;
    tickchart_instance *instances;
    tickchart_field fields[MOST_FIELDS];
    tickchart_signal signals[MOST_EVENTS];
} Crowd;

void must(tickchart_status status);
void *allocate(size_t count, size_t size);

Crowd crowd_new(tickchart_chart chart, uint32_t count);
void crowd_free(Crowd *crowd);
void crowd_disturb(Crowd *crowd);
// Copies `inputs` into structs.
void crowd_fill(const Crowd *crowd, const char *inputs, char *actors);
void crowd_send_events(const Crowd *crowd, const char *inputs);
// Gives the chart each input with a call of its own.
void crowd_set_inputs(const Crowd *crowd, const char *inputs);
// Ends the program if an output in the bound structs is not that of the plain C.
void crowd_compare(const Crowd *crowd);

#endif
