/* Makes a new instance of any memory. No state is active until the first tick. */
void @_reset(@_TickData *d);

/* One tick, in which `deltaT` passes. It clears the input signals. A signal that was sent more than once gets a
   further reaction for each repeat, in which no time passes. */
void @_tick(@_TickData *d);

/* Enters the initial states now. Signals sent so far wait for the first tick. */
void @_start(@_TickData *d);

/* Leaves every state, running exit actions. Ticks then do nothing until a reset or a force. */
void @_stop(@_TickData *d);

/* Takes a transition to a state, with exit and entry actions. For a connector it does nothing and gives false. */
bool @_force(@_TickData *d, @_State state);

/* Seeds random(). After a reset every instance has the same seed. */
void @_seed(@_TickData *d, uint64_t seed);

bool @_is_active(const @_TickData *d, @_State state);

/* Whether the chart has ended by itself. */
bool @_is_finished(const @_TickData *d);

/* A state's name as traces have it. */
const char *@_state_name(@_State state);
