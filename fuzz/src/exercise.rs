//! Does to a chart what a game does, the same way each time.

use fastrand::Rng;
use tickchart::{Chart, EventKind, Instance, SignalId, Subscription, Value, ValueType};

const TICKS: usize = 8;
/// The variables, signals and states that one tick touches.
const TOUCHED: usize = 8;

fn value_of(ty: ValueType, rng: &mut Rng) -> Value<'static> {
    let float = rng.choice([0.0, 1.0, -2.5, 100.0, 1e300, f64::NAN]).unwrap();
    match ty {
        ValueType::Bool => Value::Bool(rng.bool()),
        ValueType::Int | ValueType::Enum(_) => Value::Int(rng.choice([0, 1, 2, 3, -1, i32::MIN, i32::MAX]).unwrap()),
        ValueType::Float => Value::Float(float),
        ValueType::String => Value::String(rng.choice(["", "a", "grüß"]).unwrap()),
        ValueType::Entity => Value::Entity(rng.u64(..3)),
        ValueType::Vec2 => Value::Vec2([float, 1.0]),
        ValueType::Vec3 => Value::Vec3([1.0, float, -1.0]),
    }
}

/// Binds each function whose result the chart needs.
pub fn bind_queries(chart: &mut Chart) {
    let names: Vec<_> = chart.unbound_functions().map(|id| chart.functions()[id.index()].name.clone()).collect();
    for name in names {
        let _ = chart.bind(&name, |call| {
            let mut rng = Rng::with_seed(call.arguments().iter().count() as u64 + u64::from(call.instance().slot()));
            let _ = call.function().result.map(|ty| call.set_result(value_of(ty, &mut rng)));
        });
    }
}

fn give_inputs(chart: &mut Chart, instance: Instance, rng: &mut Rng) {
    for _ in 0..TOUCHED.min(chart.variables().len()) {
        let variable = &chart.variables()[rng.usize(..chart.variables().len())];
        let (ty, name) = (variable.ty, variable.name.clone() + &"[0]".repeat(variable.shape.len()));
        if let Ok(var) = chart.find_var(&name) {
            let _ = chart.set(instance, var, value_of(ty, rng));
            let _ = chart.get(instance, var);
        }
    }
    for _ in 0..rng.usize(..=TOUCHED.min(chart.signals().len())) {
        let signal = rng.usize(..chart.signals().len());
        let parameters = chart.signals()[signal].parameters.iter();
        let types = parameters.flat_map(|each| std::iter::repeat_n(each.ty, each.length.unwrap_or(1) as usize));
        let payload: Vec<_> = types.map(|ty| value_of(ty, rng)).collect();
        let _ = chart.send(instance, SignalId::new(signal), &payload);
    }
}

/// Ticks every instance with changing inputs, and forces states on the way.
pub fn play(chart: &mut Chart) {
    let (mut rng, instances) = (Rng::with_seed(1), chart.instances().take(3).collect::<Vec<_>>());
    let states: Vec<_> = chart.states().map(|(id, _)| id).collect();
    for tick in 0..TICKS {
        for instance in &instances {
            give_inputs(chart, *instance, &mut rng);
            if let Some(state) = rng.choice(&states).filter(|_| tick % 4 == 3) {
                let _ = chart.force(*instance, *state);
            }
            for state in chart.innermost_states(*instance).unwrap().take(TOUCHED) {
                assert!(chart.is_active(*instance, state).unwrap());
            }
        }
        let _ = chart.tick_all(0.4);
        for event in chart.events().iter() {
            event.values.iter().for_each(drop);
            if let EventKind::Fault(fault) = event.kind {
                chart.describe_fault(fault).unwrap();
            }
        }
    }
}

/// Fills a chart that was just loaded, and plays it with all events on.
pub fn populate_and_play(chart: &mut Chart) -> Instance {
    chart.subscribe(Subscription::all()).unwrap();
    bind_queries(chart);
    let instances = [(); 2].map(|()| chart.create().unwrap());
    play(chart);
    instances[0]
}

/// Takes an instance through a snapshot, a save, a reload and a stop. Returns whether its own snapshot and save loaded.
pub fn persist(chart: &mut Chart, instance: Instance) -> bool {
    let (snapshot, save) = (chart.snapshot(), chart.save(instance).unwrap());
    let is_loaded = chart.restore_snapshot(&snapshot).is_ok() & chart.load_save(instance, &save).is_ok();
    chart.reload_program(chart.program().clone()).unwrap();
    let _ = chart.tick(instance, 0.1).and(chart.stop(instance));
    chart.reset(instance).unwrap();
    is_loaded
}
