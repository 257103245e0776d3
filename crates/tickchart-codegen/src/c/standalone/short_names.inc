/* The first chart that a file includes also goes by KIELER's names. Define this macro to keep them free. */
#ifndef TICKCHART_NO_SHORT_NAMES
#define TICKCHART_NO_SHORT_NAMES
typedef @_TickData TickData;
static inline void reset(TickData *d) { @_reset(d); }
static inline void tick(TickData *d) { @_tick(d); }
#endif
