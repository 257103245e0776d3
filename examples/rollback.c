// Two peers play a duel. Each hears the other's buttons a few frames late, guesses meanwhile, and rolls back when it
// guessed wrong. In the repository's root, after `cargo build --release`:
//
//   cc examples/rollback.c -Iinclude -Ltarget/release -ltickchart -Wl,-rpath,target/release -o target/rollback
//   target/rollback
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "tickchart.h"

enum { FRAMES = 600, CHECKPOINTS = 8 };

static const char FIGHTER[] = "scchart Fighter {\n"
                              "  input bool button\n"
                              "  input int harm\n"
                              "  output int health = 1000, blow\n"
                              "  during do health -= harm\n"
                              "  initial state Ready\n"
                              "  if button go to Winding\n"
                              "  state Winding\n"
                              "  if harm > 0 || !button go to Ready\n"
                              "  if after(0.05 + 0.1 * random()) do blow = 7 go to Striking\n"
                              "  state Striking\n"
                              "  do blow = 0 go to Ready\n"
                              "}\n";

typedef struct {
    tickchart_chart chart;
    tickchart_instance fighters[2];
    tickchart_var button, harm, blow, health;
    // For each player and frame: what the peer knows, or else what it guessed.
    uint8_t buttons[2][FRAMES];
    int rollbacks;
} Peer;

static void must(tickchart_status status) {
    if (status != TICKCHART_OK) {
        fprintf(stderr, "%s\n", tickchart_last_error());
        exit(1);
    }
}

// Stands in for the players.
static uint8_t is_pressing(int player, int frame) {
    return (uint8_t)(frame / (11 + 6 * player) % 3 != 0);
}

static void join(Peer *peer, tickchart_backend backend) {
    tickchart_load_options options = {.size = sizeof options, .seed = 2024, .backend = backend};
    must(tickchart_load_memory("fighter.sctx", FIGHTER, sizeof FIGHTER - 1, &options, &peer->chart));
    must(tickchart_find_var(peer->chart, "button", &peer->button));
    must(tickchart_find_var(peer->chart, "harm", &peer->harm));
    must(tickchart_find_var(peer->chart, "blow", &peer->blow));
    must(tickchart_find_var(peer->chart, "health", &peer->health));
    for (int player = 0; player < 2; player++) {
        must(tickchart_create(peer->chart, &peer->fighters[player]));
    }
}

// The checkpoint of a frame holds the moment before it.
static void play(Peer *peer, int frame) {
    must(tickchart_checkpoint(peer->chart, (uint32_t)(frame % CHECKPOINTS)));
    for (int player = 0; player < 2; player++) {
        int32_t blow;
        must(tickchart_get_output_int(peer->fighters[1 - player], peer->blow, &blow));
        must(tickchart_set_input_int(peer->fighters[player], peer->harm, blow));
        must(tickchart_set_input_bool(peer->fighters[player], peer->button, peer->buttons[player][frame]));
    }
    must(tickchart_tick_all(peer->chart, 1.0 / 60));
}

// The other player's button for `frame` arrives when the peer has played all frames before `now`.
static void receive(Peer *peer, int other, int frame, int now) {
    uint8_t button = is_pressing(other, frame);
    if (button == peer->buttons[other][frame]) {
        return;
    }
    // The best guess for later frames is that the button stays as it is.
    for (int later = frame; later < FRAMES; later++) {
        peer->buttons[other][later] = button;
    }
    must(tickchart_restore(peer->chart, (uint32_t)(frame % CHECKPOINTS)));
    for (int again = frame; again < now && again < FRAMES; again++) {
        play(peer, again);
    }
    peer->rollbacks++;
}

int main(void) {
    static Peer peers[2];
    const int delays[2] = {3, CHECKPOINTS - 1};
    uint64_t checksums[2];
    for (int own = 0; own < 2; own++) {
        Peer *peer = &peers[own];
        // The peers need not even use the same executor.
        join(peer, own == 0 ? TICKCHART_BACKEND_SCALAR : TICKCHART_BACKEND_LANES);
        for (int now = 0; now < FRAMES + delays[own]; now++) {
            if (now >= delays[own]) {
                receive(peer, 1 - own, now - delays[own], now);
            }
            if (now < FRAMES) {
                peer->buttons[own][now] = is_pressing(own, now);
                play(peer, now);
            }
        }
        int32_t health[2];
        must(tickchart_read_outputs(peer->chart, peer->health, 0, 2, TICKCHART_I32, health, sizeof *health));
        must(tickchart_checksum(peer->chart, &checksums[own]));
        printf("peer %d: %d rollbacks, health %" PRId32 " and %" PRId32 ", checksum %016" PRIx64 "\n", own,
               peer->rollbacks, health[0], health[1], checksums[own]);
        must(tickchart_unload(peer->chart));
    }
    puts(checksums[0] == checksums[1] ? "in sync" : "out of sync");
    return checksums[0] != checksums[1];
}
