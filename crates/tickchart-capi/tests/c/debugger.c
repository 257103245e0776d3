// Turning the studio's listener on and off, and naming instances for it.
#include "check.h"

int main(void) {
    char first[TICKCHART_DEBUGGER_ADDRESS_CAPACITY], second[TICKCHART_DEBUGGER_ADDRESS_CAPACITY];
    tickchart_chart chart = load(CHARTS "turret.sctx");
    tickchart_instance turret = create(chart);
    OK(tickchart_debugger_stop());
    OK(tickchart_set_name(turret, "North tower"));
    CHECK(tickchart_set_name(turret, NULL) != TICKCHART_OK);

    OK(tickchart_debugger_start(0, first, sizeof first, NULL));
    CHECK(strstr(first, "http://127.0.0.1:") == first);
    OK(tickchart_debugger_start(0, second, sizeof second, NULL));
    CHECK(same(first, second));
    FAILS(TICKCHART_INVALID_ARGUMENT, "stop it first", tickchart_debugger_start(1, second, sizeof second, NULL));
    OK(tickchart_tick_all(chart, 0.5));

    OK(tickchart_debugger_stop());
    OK(tickchart_debugger_start(0, second, sizeof second, NULL));
    CHECK(!same(strrchr(first, '/'), strrchr(second, '/')));
    OK(tickchart_debugger_stop());

    OK(tickchart_unload(chart));
    CHECK(tickchart_set_name(turret, "Ruin") != TICKCHART_OK);
    return 0;
}
