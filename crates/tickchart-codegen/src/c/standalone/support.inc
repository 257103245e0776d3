static inline bool is_same_text(const char *a, const char *b) {
    while (*a && *a == *b) a++, b++;
    return *a == *b;
}

/* A string that is too long is cut between two characters. NULL is the empty string. */
static inline void copy_text(char *to, const char *from) {
    size_t length = 0;
    for (; from && from[length] && length < @_TEXT_BYTES - 1; length++) to[length] = from[length];
    while (length > 0 && ((unsigned char)from[length] & 0xc0) == 0x80) length--;
    to[length] = 0;
}

static inline void report_entered(TickData *d, @_State state) {
    if (HOST_HAS(on_entered)) d->host->on_entered(d, state);
}

static inline void report_exited(TickData *d, @_State state) {
    if (HOST_HAS(on_exited)) d->host->on_exited(d, state);
}

static inline void raise_fault(TickData *d, @_Fault fault, const char *file, uint32_t line, const char *message) {
    d->faults++;
    if (HOST_HAS(on_fault)) d->host->on_fault(d, fault, file, line, message);
}
