// merchant.scxml as switches. It takes one event in a tick, where the chart would queue more.
#include "workload.h"

enum { NONE, GREET, HAGGLE, BUY, LEAVE, DELIVERY, THREAT, NIGHT };
enum { WAITING, OFFERING, HAGGLING, CLOSED };
enum { FULL_STOCK = 8, FULL_PRICE = 10, LOWEST_PRICE = 7 };

static const char *const events[] = {"greet", "haggle", "buy", "leave", "delivery", "threat", "night"};

typedef struct {
    uint8_t event, trade, alarmed;
    float gold, stock, price;
} Merchant;

static inline void react(Merchant *merchant) {
    int is_dealing = merchant->trade == OFFERING || merchant->trade == HAGGLING;
    switch (merchant->event) {
    case GREET:
        if (merchant->trade == WAITING && merchant->stock > 0) {
            merchant->trade = OFFERING;
            merchant->price = FULL_PRICE;
        }
        break;
    case HAGGLE:
        if (merchant->trade == HAGGLING && merchant->price <= LOWEST_PRICE) {
            merchant->trade = WAITING;
        } else if (is_dealing) {
            merchant->trade = HAGGLING;
            merchant->price--;
        }
        break;
    case BUY:
        if (is_dealing) {
            merchant->trade = WAITING;
            merchant->gold += merchant->price;
            merchant->stock--;
        }
        break;
    case LEAVE:
        merchant->trade = is_dealing ? WAITING : merchant->trade;
        merchant->alarmed = 0;
        break;
    case DELIVERY:
        if (!is_dealing) {
            merchant->trade = WAITING;
            merchant->stock = FULL_STOCK;
        }
        break;
    case THREAT:
        merchant->alarmed = merchant->trade != CLOSED;
        break;
    default:
        merchant->trade = CLOSED;
        merchant->alarmed = 0;
    }
}

static void tick(void *actors, size_t count, float delta_time) {
    (void)delta_time;
    for (Merchant *merchant = actors, *end = merchant + count; merchant < end; merchant++) {
        if (merchant->event != NONE) {
            react(merchant);
        }
    }
}

static void start(void *actor) {
    Merchant *merchant = actor;
    merchant->stock = FULL_STOCK;
    merchant->price = FULL_PRICE;
}

// One merchant in four gets an event.
static void disturb(void *inputs, uint64_t noise, uint32_t tick_number) {
    static const uint8_t likely[16] = {GREET, GREET, GREET, GREET, HAGGLE,   HAGGLE,   HAGGLE, HAGGLE,
                                       BUY,   BUY,   LEAVE, LEAVE, DELIVERY, DELIVERY, THREAT, NIGHT};
    (void)tick_number;
    *(uint8_t *)inputs = once_in(&noise, 4) ? likely[noise & 15] : NONE;
}

static const Field fields[] = {
    OUTPUT(Merchant, gold, F32),
    OUTPUT(Merchant, stock, F32),
    OUTPUT(Merchant, price, F32),
    OUTPUT(Merchant, alarmed, U8),
};

const Workload workload = {sizeof(Merchant), 1, fields, COUNT(fields), events, COUNT(events), start, disturb, tick};
