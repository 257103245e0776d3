// Opens a door from C. In the repository's root, after `cargo build --release`:
//
//   cc examples/host.c -Iinclude -Ltarget/release -ltickchart -Wl,-rpath,target/release -o target/host
//   target/host
#include <stdio.h>
#include <stdlib.h>

#include "tickchart.h"

static void must(tickchart_status status) {
    if (status != TICKCHART_OK) {
        fprintf(stderr, "%s\n", tickchart_last_error());
        exit(1);
    }
}

int main(int argc, char **argv) {
    tickchart_chart chart;
    must(tickchart_load_file(argc > 1 ? argv[1] : "examples/door.sctx", NULL, &chart));
    must(tickchart_subscribe(chart, TICKCHART_EVENT_ENTERED | TICKCHART_EVENT_EMITTED, NULL, 0));

    // Names are looked up once; frames use the ids.
    tickchart_signal use;
    tickchart_var locked, openness;
    must(tickchart_find_signal(chart, "use", &use));
    must(tickchart_find_var(chart, "locked", &locked));
    must(tickchart_find_var(chart, "openness", &openness));

    tickchart_instance door;
    must(tickchart_create(chart, &door));

    for (int frame = 0; frame < 12; frame++) {
        // The player tries the door twice, and has the key the second time.
        must(tickchart_set_input_bool(door, locked, frame < 3));
        if (frame == 1 || frame == 3) {
            must(tickchart_send(door, use, NULL, 0));
        }
        must(tickchart_tick_all(chart, 0.25));

        double value;
        const tickchart_event *events;
        size_t count;
        must(tickchart_get_output_float(door, openness, &value));
        must(tickchart_get_events(chart, &events, &count));
        printf("frame %2d: openness %.2f", frame, value);
        for (size_t index = 0; index < count; index++) {
            printf(", %s %s", events[index].kind == TICKCHART_EVENT_ENTERED ? "entered" : "emitted",
                   events[index].name);
        }
        printf("\n");
    }
    must(tickchart_unload(chart));
    return 0;
}
