//! The words of SCCharts.

use super::Phrase;

/// All that is explained wherever it stands.
pub const WORDS: &[&[Phrase]] =
    &[FILE, STATES, ARROWS, ACTIONS, DECLARATIONS, TYPES, VALUES, EFFECTS, ARRIVALS, CLAUSES, STATEMENTS, TRANSITIONS];

pub const FILE: &[Phrase] = &[
    ("scchart ${1:Name} {\n\tinitial state ${2:Idle}$0\n}", "A chart. The first in a file is its main one."),
    ("import \"${1:file}\"", "Makes the charts, enums and constants of another file known here."),
    ("enum ${1:Name} { ${2:First}, ${3:Second} }", "A type whose values have names."),
    ("const", "A value that is worked out when compiling."),
];

pub const STATES: &[Phrase] = &[
    ("state ${1:Name}", "A state. Its transitions follow it, and are tried in their order."),
    ("initial state ${1:Name}", "The state that its region starts in."),
    ("final state ${1:Name}", "A state that ends its region. A `join to` waits for all regions to end."),
    ("failed state ${1:Name}", "A final state that makes the state around it fail."),
    ("connector state ${1:Name}", "A fork: it is left in the tick that enters it."),
    ("region ${1:Name} {\n\tinitial state ${2:Idle}$0\n}", "States that are active beside those of the other regions."),
    ("dataflow {\n\t$0\n}", "Equations that hold in each tick, in whatever order they are written."),
];

pub const TRANSITIONS: &[Phrase] = &[
    ("if ${1:condition} go to ${2:Target}", "A transition of the state above. The first that can be taken wins."),
    ("immediate", "It also counts in the tick that enters its state."),
];

pub const ARROWS: &[Phrase] = &[
    ("go to", "Leaves the state after its inside has run in this tick."),
    ("abort to", "Leaves the state before its inside runs. It must come before the state's other transitions."),
    ("join to", "Leaves the state once its regions, its branches or its task have ended well."),
    ("fail to", "Leaves the state once it has failed."),
];

/// Behind a transition's target.
pub const ARRIVALS: &[Phrase] = &[
    ("history", "Enters the states inside that were active when the target was last left, on all levels."),
    ("shallow history", "Like `history`, but only for the target's own regions."),
    ("deferred", "Skips the target's entry actions. Its immediate transitions wait for the next tick."),
];

pub const ACTIONS: &[Phrase] = &[
    ("entry do $0", "Runs when the state is entered."),
    ("exit do $0", "Runs when the state is left, also by an abort."),
    ("during do $0", "Runs in each tick after the one that enters the state."),
    ("during if ${1:condition} do $0", "Runs in each later tick in which its condition holds."),
    ("resume do $0", "Runs when a save or a patch puts the actor into the state."),
    ("suspend if ${1:condition}", "While the condition holds, the state's inside stands still."),
];

pub const DECLARATIONS: &[Phrase] = &[
    ("input", "The game sets it."),
    ("output", "The game reads it."),
    ("signal", "It is present in the tick in which it is sent or emitted."),
    ("const", "A value that is worked out when compiling."),
    ("static", "It keeps its value when its state is left and entered again."),
    ("delayed signal", "A signal that arrives in the tick after its emission."),
    ("extern void ${1:name}($2)", "A function of the game."),
    ("extern task ${1:name}($2)", "Work of the game that takes time. A state `runs` it."),
    ("method void ${1:name}($2) {\n\t$0\n}", "A function of the chart."),
    ("enum ${1:Name} { ${2:First}, ${3:Second} }", "A type whose values have names."),
];

pub const TYPES: &[Phrase] = &[
    ("bool", "`true` or `false`."),
    ("int", "A whole number of 32 bits."),
    ("float", "A number with a fraction."),
    ("string", "Text."),
    ("clock", "A float that advances with time."),
    ("vec2", "Two floats: `x` and `y`."),
    ("vec3", "Three floats: `x`, `y` and `z`."),
    ("entity", "An object of the game, or `null`."),
];

pub const VALUES: &[Phrase] = &[
    ("true", "A bool."),
    ("false", "A bool."),
    ("null", "The entity that is nobody."),
    ("self", "This actor, as an entity."),
    ("deltaT", "The time of this tick."),
    ("PI", "Half a turn, in radians."),
    ("pre(${1:name})", "The value in the previous tick."),
    ("val(${1:signal})", "The last value that a signal carried."),
    ("random()", "A float from 0 up to 1, from the actor's own seeded generator."),
    ("state(${1:State})", "Whether that state is active."),
];

pub const EFFECTS: &[Phrase] = &[
    ("send ${1:signal} to ${2:entity}", "Sends an input signal to another actor."),
    ("print(${1:value})", "A call to the game, which may print it."),
];

pub const STATEMENTS: &[Phrase] = &[
    ("if ${1:condition} {\n\t$0\n}", "A condition."),
    ("for (int ${1:i} = 0; ${1:i} < ${2:count}; ${1:i}++) {\n\t$0\n}", "A loop within one tick."),
    ("while ${1:condition} {\n\t$0\n}", "A loop within one tick."),
    ("return", "Ends the method."),
];

/// Behind a state's name.
pub const CLAUSES: &[Phrase] = &[
    ("is", "Its inside is a copy of another chart. Inputs and outputs that are not bound go by their names."),
    ("extends", "It inherits a chart's declarations, actions and regions."),
    ("runs", "Starts a task of the game, and ends as that does. Leaving the state cancels it."),
    ("sequence", "Runs its branches in turn, until one fails."),
    ("fallback", "Runs its branches in turn, until one succeeds."),
    ("reactive fallback", "A fallback in which an earlier branch interrupts a later one when its conditions hold."),
    ("parallel", "Runs all its branches at once, and succeeds when all have."),
    ("race", "Runs all its branches at once, and ends with the first."),
    ("random", "Runs one branch, chosen by chance and `weight`."),
    ("best", "Runs the branch with the highest `score`. With `best(margin)`, another must lead by that much."),
    ("when(${1:condition})", "The branch is entered only if the condition holds."),
    ("while(${1:condition})", "Like `when`, and the branch fails as soon as the condition no longer holds."),
    ("until(${1:condition})", "Succeeds when the condition holds."),
    ("waits(${1:time})", "Succeeds after that time."),
    ("timeout(${1:time})", "Fails after that time."),
    ("cooldown(${1:time})", "The branch cannot be entered for that time after it was left."),
    ("repeat", "Starts again after a success: for ever, or with `repeat(3)` until it has run three times."),
    ("retry", "Starts again after a failure: for ever, or with `retry(3)` up to three more times."),
    ("weight(${1:number})", "How likely the branch is in a `random` state. The default is 1."),
    ("score(${1:number})", "How good the branch is in a `best` state."),
    ("optional", "The branch counts as a success however it ends."),
    ("inverted", "The branch counts as a success if it fails, and as a failure if it succeeds."),
];

pub const CHART_ANNOTATIONS: &[Phrase] = &[
    ("InOrder", "The chart runs from the top down like ordinary code, and a read sees the latest write."),
    ("Invariant \"${1:condition}\"", "To prove: this is true at the end of every tick."),
    ("LTL \"${1:formula}\"", "To prove: this holds of every run."),
    ("Goal \"${1:condition}\"", "To prove: whatever has happened, some inputs can still lead here."),
    ("Assume \"${1:condition}\"", "Proofs take this to be true at the end of every tick."),
    ("Fair \"${1:condition}\"", "Proofs take this to be true again and again."),
    ("AssumeFreeGuards", "The search for soft-locks takes it that the game can decide any test of its inputs."),
    ("SinglePrecision", "Floats and clocks have 32 bits."),
    ("TimeUnit ${1:ms}", "Times are in `s`, `ms`, `us` or `min`."),
    ("ClocksUseSD", "Each clock advances once in a tick, for all regions that use it."),
    ("IntegerClockType", "Clocks and `deltaT` are ints."),
];

pub const ANNOTATIONS: &[Phrase] = &[
    ("Param", "An input for designers, which the engine's inspector shows."),
    ("Range ${1:0}, ${2:10}", "The least and the greatest value of a `@Param`."),
    ("Was \"${1:OldName}\"", "Saves and scenes that know this thing by its former name find it."),
    ("Queued", "Each send of the signal gets a tick of its own."),
    ("Latest", "Of several sends of the signal between two ticks, only the last counts."),
    ("AssumeRange ${1:0}, ${2:10}", "Proofs take the value to be in this range."),
    ("Passive", "The clock does not advance."),
];

/// In the text of a property.
pub const PROPERTY: &[Phrase] = &[
    ("in(${1:State})", "The state is active."),
    ("entered(${1:State})", "The state was entered in this tick."),
    ("finished()", "The chart has ended."),
    ("count(${1:conditions})", "How many of the conditions are true."),
];

pub const SIZES: &[Phrase] = &[("length", "How many elements it has."), ("capacity", "How many elements it can have.")];

/// The compiler knows the parameters. Each row has the names that one explanation serves.
pub const FUNCTIONS: &[(&str, &str)] = &[
    ("int float", "The conversion that an assignment makes. As a type: a number without or with a fraction."),
    ("abs", "Without its sign."),
    ("sign", "-1, 0 or 1."),
    ("min max", "The smaller or the greater; for vectors, by component."),
    ("clamp", "`x`, but no less than `low` and no more than `high`."),
    ("lerp", "`from + (to - from) * share`, for numbers and vectors."),
    ("floor ceil round", "A whole number, as a float. `round` takes halves away from zero."),
    ("sqrt", "The square root."),
    ("pow exp", "A power. The base of `exp` is e."),
    ("log", "The natural logarithm."),
    ("sin cos tan asin acos atan atan2", "Angles are in radians. The result is the same on every platform."),
    ("vec2 vec3", "A vector of floats."),
    ("length", "The length of a vector."),
    ("distance", "The distance between two points."),
    ("dot cross", "A product of two vectors."),
    ("normalize", "The vector with length 1, or zero for zero."),
    ("after", "Whether the state has been active for that time."),
    ("timeInState", "How long the state has been active."),
    ("cooldown", "True at first, and again that time after it was last used."),
    ("buffered", "True from the arrival of the input signal until it is used, or until the time has passed."),
];

pub const LIST_METHODS: &[(&str, &str)] = &[
    ("add insert", "Puts the value at the end, or in front of that index. A full list drops it, with a fault."),
    ("remove removeAt clear", "Takes out every equal element, the one at that index, or all."),
    ("contains indexOf", "Whether it has the value, and the first index of that or -1."),
];
