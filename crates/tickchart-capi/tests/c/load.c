// Options, imports from the host, and diagnostics.
#include "check.h"

static const char MAIN[] = "import \"parts/*\"\n"
                           "scchart Main { output int n initial state S is Part(n) }";
static const char PART[] = "scchart Part { output int n = `START` initial state T }";

static tickchart_status load_text(const char *text, const tickchart_load_options *options, tickchart_chart *chart) {
    return tickchart_load_memory("pack/main.sctx", text, strlen(text), options, chart);
}

static tickchart_status supply(const char *text, const void **data, size_t *size) {
    *data = text;
    *size = text ? strlen(text) : 0;
    return text ? TICKCHART_OK : TICKCHART_UNKNOWN_NAME;
}

static tickchart_status read_pack(void *context, const char *path, const void **data, size_t *size) {
    ++*(int *)context;
    if (same(path, "locked.sctx")) {
        return TICKCHART_IO_ERROR;
    }
    return supply(same(path, "pack/main.sctx") ? MAIN : same(path, "pack/parts/part.sctx") ? PART : NULL, data, size);
}

static tickchart_status list_pack(void *context, const char *path, const void **data, size_t *size) {
    (void)context;
    return supply(same(path, "pack/parts") ? "notes.txt\npart.sctx\n" : NULL, data, size);
}

static void the_host_supplies_files_and_constants(void) {
    int reads = 0;
    const tickchart_define start = {"START", "12"};
    tickchart_load_options options = {.size = sizeof options,
                                      .defines = &start,
                                      .define_count = 1,
                                      .read_file = read_pack,
                                      .list_folder = list_pack,
                                      .context = &reads};
    tickchart_chart chart;
    OK(tickchart_load_file("pack/main.sctx", &options, &chart));
    tickchart_instance instance = create(chart);
    OK(tickchart_tick(instance, 0));
    CHECK(reads == 2 && read_var(instance, "n").as_int == 12);
    OK(tickchart_unload(chart));

    FAILS(TICKCHART_IO_ERROR, "no such file", tickchart_load_file("other.sctx", &options, &chart));
    FAILS(TICKCHART_IO_ERROR, "status 14", tickchart_load_file("locked.sctx", &options, &chart));
    options.list_folder = NULL;
    FAILS(TICKCHART_COMPILE_ERROR, "`list_folder`", load_text(MAIN, &options, &chart));
}

static void diagnostics_are_data(void) {
    tickchart_chart chart;
    const tickchart_diagnostic *list;
    size_t count;
    FAILS(TICKCHART_COMPILE_ERROR, "pack/main.sctx:2:25",
          load_text("scchart A {\n  initial state S go to Nowhere\n}", NULL, &chart));
    OK(tickchart_last_diagnostics(&list, &count));
    CHECK(count == 1 && list[0].severity == TICKCHART_SEVERITY_ERROR && same(list[0].file, "pack/main.sctx"));
    CHECK(list[0].line == 2 && list[0].column == 25 && list[0].end_column == 32 && chart.id == 0);
    CHECK(strstr(list[0].message, "Nowhere") && strstr(list[0].rendered, "go to Nowhere") && *list[0].code);

    OK(load_text("scchart A { initial state S state Unreached }", NULL, &chart));
    OK(tickchart_last_diagnostics(&list, &count));
    CHECK(count == 1 && list[0].severity == TICKCHART_SEVERITY_WARNING);
    OK(tickchart_unload(chart));

    FAILS(TICKCHART_IO_ERROR, "missing.sctx", tickchart_load_file("missing.sctx", NULL, &chart));
    OK(tickchart_last_diagnostics(&list, &count));
    CHECK(count == 0);
    FAILS(TICKCHART_INVALID_PROGRAM, "cut short", load_text("\x89TICK\r\n\n", NULL, &chart));
}

static void options_carry_their_size(void) {
    struct {
        tickchart_load_options known;
        uint64_t newer;
    } options = {{0}, 0};
    tickchart_chart chart;
    const tickchart_chart_info *info;
    const char *path = CHARTS "turret.sctx";
    FAILS(TICKCHART_INVALID_ARGUMENT, "sizeof", tickchart_load_file(path, &options.known, &chart));
    options.known.size = sizeof options;
    options.known.flags = TICKCHART_LOAD_SINGLE_PRECISION;
    options.known.string_capacity = 8;
    OK(tickchart_load_file(path, &options.known, &chart));
    OK(tickchart_get_chart_info(chart, &info));
    CHECK(info->float_size == 4);
    FAILS(TICKCHART_STRING_TOO_LONG, "is 8",
          tickchart_set_input_string(create(chart), var_of(chart, "callsign"), "123456789"));
    OK(tickchart_unload(chart));

    options.known.backend = 9;
    FAILS(TICKCHART_INVALID_ARGUMENT, "`backend`", tickchart_load_file(path, &options.known, &chart));
    options.newer = 1;
    FAILS(TICKCHART_UNSUPPORTED, "does not know", tickchart_load_file(path, &options.known, &chart));
}

static double first_roll(uint64_t load_seed, uint64_t instance_seed) {
    tickchart_load_options options = {.size = sizeof options, .seed = load_seed};
    tickchart_chart chart;
    OK(load_text("scchart Die { output float roll entry do roll = random() initial state S }", &options, &chart));
    tickchart_instance die = create(chart);
    if (instance_seed) {
        OK(tickchart_set_seed(die, instance_seed));
    }
    OK(tickchart_tick(die, 0));
    double roll = read_var(die, "roll").as_float;
    OK(tickchart_unload(chart));
    return roll;
}

int main(void) {
    the_host_supplies_files_and_constants();
    diagnostics_are_data();
    options_carry_their_size();
    CHECK(first_roll(1, 0) == first_roll(1, 0) && first_roll(1, 0) != first_roll(2, 0));
    CHECK(first_roll(1, 9) == first_roll(2, 9));
    return 0;
}
