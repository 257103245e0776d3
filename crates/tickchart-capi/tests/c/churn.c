// A million instances come and go, and memory stays where the first thousands left it.
#include <malloc.h>

#include "check.h"

enum { CROWD = 1000, FRAMES = 1000, WARM_FRAMES = 3 };

static size_t bytes_in_use(void) {
    struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

int main(void) {
    static tickchart_instance turrets[CROWD];
    tickchart_chart chart = load(CHARTS "turret.sctx");
    tickchart_var callsign = var_of(chart, "callsign");
    size_t warm = 0;
    OK(tickchart_subscribe(chart, TICKCHART_EVENT_ENTERED, NULL, 0));
    for (int frame = 0; frame < WARM_FRAMES + FRAMES; frame++) {
        if (frame == WARM_FRAMES) {
            warm = bytes_in_use();
        }
        for (int i = 0; i < CROWD; i++) {
            turrets[i] = create(chart);
        }
        tickchart_instance chosen = turrets[CROWD - 1 - frame % CROWD];
        OK(tickchart_set_input_string(chosen, callsign, "North"));
        OK(tickchart_set_user_value(chosen, 7));
        OK(tickchart_tick(chosen, 0.1));
        for (int i = 0; i < CROWD; i++) {
            OK(tickchart_destroy(turrets[i]));
        }
    }
    CHECK(warm > 0 && bytes_in_use() <= warm);
    OK(tickchart_unload(chart));
    return 0;
}
