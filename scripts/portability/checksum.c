// Plays a crowd on seeded inputs and gives its checksum. For WebAssembly it uses no C library.
#include "tickchart.h"

enum { CROWD = 1100, TICKS = 48, MOST_VALUES = 16 };

static uint32_t next_random(uint32_t *state) {
    *state = *state * 1664525u + 1013904223u;
    return *state >> 16;
}

// Tenths are not exact in binary, so rounding shows.
static double next_number(uint32_t *state) {
    return (double)(next_random(state) % 400) / 10 - 4;
}

static void answer(void *context, tickchart_call *call) {
    (void)context;
    if (call->result.type == TICKCHART_TYPE_BOOL) {
        call->result.data.as_bool = call->user_value % 3 == 0;
    }
}

static tickchart_value next_value(tickchart_type type, uint32_t *random) {
    tickchart_value value = {.type = type};
    switch (type) {
    case TICKCHART_TYPE_BOOL:
        value.data.as_bool = next_random(random) % 2;
        break;
    case TICKCHART_TYPE_INT:
        value.data.as_int = (int32_t)(next_random(random) % 3);
        break;
    case TICKCHART_TYPE_STRING:
        value.data.as_string = next_random(random) % 2 ? "left" : "right";
        break;
    case TICKCHART_TYPE_ENTITY:
        value.data.as_entity = next_random(random) % 3;
        break;
    default:
        value.data.as_vec3.x = next_number(random);
        value.data.as_vec3.y = next_number(random);
        value.data.as_vec3.z = next_number(random);
    }
    return value;
}

// The chart may refuse a value, such as one out of range. It must do that alike on all platforms.
static void disturb(tickchart_chart chart, const tickchart_chart_info *info, tickchart_instance instance,
                    uint32_t *random) {
    tickchart_value values[MOST_VALUES];
    size_t choice = next_random(random) % (2 * (info->var_count + info->signal_count) + 1);
    const tickchart_var_info *var;
    const tickchart_signal_info *signal;
    if (choice < info->var_count && tickchart_get_var_info(chart, info->vars[choice], &var) == TICKCHART_OK) {
        values[0] = next_value(var->type, random);
        tickchart_set_input(instance, info->vars[choice], values);
        return;
    }
    choice -= info->var_count;
    if (choice < info->signal_count &&
        tickchart_get_signal_info(chart, info->signals[choice], &signal) == TICKCHART_OK) {
        size_t count = 0;
        for (; count < signal->parameter_count && count < MOST_VALUES; count++) {
            values[count] = next_value(signal->parameters[count].type, random);
        }
        tickchart_send(instance, info->signals[choice], values, count);
    }
}

// 0 if a call fails.
uint64_t play(const char *name, const void *source, size_t size, tickchart_backend backend, uint32_t flags) {
    static tickchart_instance instances[CROWD];
    tickchart_load_options options = {.size = sizeof options, .flags = flags, .backend = backend};
    tickchart_chart chart;
    const tickchart_chart_info *info;
    if (tickchart_load_memory(name, source, size, &options, &chart) || tickchart_get_chart_info(chart, &info)) {
        return 0;
    }
    tickchart_status status = TICKCHART_OK;
    for (size_t index = 0; !status && index < info->function_count; index++) {
        const tickchart_function_info *function;
        status = tickchart_get_function_info(chart, info->functions[index], &function);
        status = status || !function->result ? status : tickchart_bind(chart, function->name, answer, NULL);
    }
    for (uint32_t slot = 0; !status && slot < CROWD; slot++) {
        status = tickchart_create(chart, &instances[slot]) || tickchart_set_user_value(instances[slot], slot);
    }
    uint64_t sum = 0, checksum = 0;
    for (uint32_t tick = 0, random = 1; !status && tick < TICKS; tick++) {
        for (uint32_t slot = 0; slot < CROWD; slot++) {
            disturb(chart, info, instances[slot], &random);
        }
        status = tickchart_tick_all(chart, 0.1) || (tick % 16 == 15 && tickchart_checksum(chart, &checksum));
        sum = sum * 31 + checksum;
    }
    return status || tickchart_unload(chart) ? 0 : sum;
}

#ifdef __wasm__
// Where the JavaScript host puts the name and the source.
char *scratch(void) {
    static char bytes[1 << 16];
    return bytes;
}
#else
#include <inttypes.h>
#include <stdio.h>

int main(int argc, char **argv) {
    static char source[1 << 16];
    for (int index = 1; index < argc; index++) {
        FILE *file = fopen(argv[index], "rb");
        if (!file) {
            perror(argv[index]);
            return 1;
        }
        size_t size = fread(source, 1, sizeof source, file);
        fclose(file);
        for (uint32_t run = 0; run < 4; run++) {
            uint64_t sum = play(argv[index], source, size, TICKCHART_BACKEND_LANES + (int32_t)(run % 2), run / 2);
            if (sum == 0) {
                fprintf(stderr, "%s: %s\n", argv[index], tickchart_last_error());
                return 1;
            }
            printf("%s %" PRIu32 " %" PRIx64 "\n", argv[index], run, sum);
        }
    }
    return 0;
}
#endif
