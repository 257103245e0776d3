// The host's structs stay its own: it has padding and members in them, and uses them while the chart ticks.
#include <pthread.h>

#include "check.h"

enum { MOST = 2100, FRAMES = 4, EMPTY = 1 };

// The inputs share their 16 bytes with padding, and with members that others write.
typedef struct {
    uint8_t plays;
    float tempo;
    int32_t calls;
    int32_t steps;
    int32_t beats;
    int32_t heard;
} Drummer;

typedef struct {
    Drummer *drummers;
    uint32_t count;
} Band;

// Hears the first drummer, and stops the last.
static void listen_to_band(void *context, tickchart_call *call) {
    Band *band = context;
    band->drummers[call->user_value].calls++;
    band->drummers[band->count - 1].plays = 0;
    call->result.data.as_int = band->drummers[0].beats;
}

static void *march(void *context) {
    Band *band = context;
    for (int step = 0; step < 50; step++) {
        for (uint32_t slot = 0; slot < band->count; slot++) {
            if (slot != EMPTY) {
                ((volatile Drummer *)band->drummers)[slot].steps++;
            }
        }
    }
    return NULL;
}

static void check_band(const Band *band, int32_t frame) {
    for (uint32_t slot = 0; slot < band->count; slot++) {
        const Drummer *drummer = &band->drummers[slot];
        if (slot == EMPTY) {
            CHECK(drummer->beats == 0 && drummer->heard == 0);
            continue;
        }
        int32_t played = slot == band->count - 1 ? 1 : frame;
        CHECK(drummer->beats == 3 + played && drummer->heard == 2 + played);
        CHECK(drummer->calls == played && drummer->steps == 50 * frame);
    }
}

static void play(uint32_t count) {
    tickchart_chart chart = load(CHARTS "drummer.sctx");
    const tickchart_field fields[] = {
        {var_of(chart, "plays"), TICKCHART_FIELD_INPUT, TICKCHART_U8, offsetof(Drummer, plays)},
        {var_of(chart, "tempo"), TICKCHART_FIELD_INPUT, TICKCHART_F32, offsetof(Drummer, tempo)},
        {var_of(chart, "beats"), TICKCHART_FIELD_CHANGED_OUTPUT, TICKCHART_I32, offsetof(Drummer, beats)},
        {var_of(chart, "heard"), TICKCHART_FIELD_OUTPUT, TICKCHART_I32, offsetof(Drummer, heard)},
    };
    Band band = {malloc(count * sizeof(Drummer)), count};
    tickchart_instance instance;
    CHECK(band.drummers);
    OK(tickchart_bind_fields(chart, fields, 4, sizeof(Drummer)));
    OK(tickchart_bind(chart, "listen", listen_to_band, &band));
    for (uint32_t slot = 0; slot < count; slot++) {
        Drummer *drummer = &band.drummers[slot];
        instance = create(chart);
        OK(tickchart_set_user_value(instance, slot));
        OK(tickchart_start(instance));
        if (slot != EMPTY) {
            drummer->plays = 1;
            drummer->tempo = 1;
            drummer->calls = drummer->steps = 0;
        }
    }
    OK(tickchart_get_instance_at(chart, EMPTY, &instance));
    OK(tickchart_destroy(instance));
    OK(tickchart_write_inputs(chart, fields[1].var, 0, count, TICKCHART_F32, &band.drummers->tempo, sizeof(Drummer)));
    OK(tickchart_read_fields(chart, band.drummers, count));
    for (int32_t frame = 1; frame <= FRAMES; frame++) {
        pthread_t marcher;
        CHECK(pthread_create(&marcher, NULL, march, &band) == 0);
        OK(tickchart_tick_fields(chart, 0.1, band.drummers, count));
        CHECK(pthread_join(marcher, NULL) == 0);
        check_band(&band, frame);
    }

    // The last drummer has not played since the first frame, so only the rollback says that its struct needs values.
    OK(tickchart_checkpoint(chart, 0));
    band.drummers[count - 1].beats = 0;
    OK(tickchart_restore(chart, 0));
    OK(tickchart_read_fields(chart, band.drummers, count));
    check_band(&band, FRAMES);
    OK(tickchart_unload(chart));
    free(band.drummers);
}

int main(void) {
    const uint32_t sizes[] = {3, 7, 8, 12, 13, 64, 65, 1024, 1025, MOST};
    for (size_t index = 0; index < sizeof sizes / sizeof *sizes; index++) {
        play(sizes[index]);
    }
    return 0;
}
