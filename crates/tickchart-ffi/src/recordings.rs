//! The files that a chart's instances are being recorded to.

pub(crate) use implementation::Recordings;

#[cfg(feature = "compiler")]
mod implementation {
    use std::collections::HashMap;
    use std::fs::File;

    use tickchart::{Chart, Instance};
    use tickchart_trace::Recording;

    use crate::status::{Failure, Outcome, TICKCHART_INVALID_ARGUMENT, TICKCHART_IO_ERROR};

    /// Each recording that the host has not stopped, or `None` if a reload ended it.
    #[derive(Default)]
    pub(crate) struct Recordings(HashMap<Instance, Option<Recording>>);

    impl Recordings {
        pub fn start(&mut self, chart: &mut Chart, instance: Instance, path: &str) -> Outcome {
            self.0.retain(|instance, _| chart.contains(*instance));
            if self.0.get(&instance).is_some_and(Option::is_some) {
                return Err(Failure::new(TICKCHART_INVALID_ARGUMENT, "the instance is being recorded already"));
            }
            let file = File::create(path);
            let file =
                file.map_err(|error| Failure::new(TICKCHART_IO_ERROR, format_args!("cannot write {path}: {error}")))?;
            self.0.insert(instance, Some(Recording::new(chart, instance, file)?));
            Ok(())
        }

        pub fn stop(&mut self, chart: &mut Chart, instance: Instance) -> Outcome {
            let ending = match self.0.remove(&instance) {
                Some(Some(recording)) => recording.finish(chart).map_err(|error| error.to_string()),
                Some(None) => Err("the chart was reloaded".to_owned()),
                None => return Err(Failure::new(TICKCHART_INVALID_ARGUMENT, "the instance is not being recorded")),
            };
            ending.map_err(|error| Failure::new(TICKCHART_IO_ERROR, format_args!("the recording ended early: {error}")))
        }

        /// No one chart could replay what follows a reload.
        pub fn end_all(&mut self, chart: &mut Chart) {
            for recording in self.0.values_mut().filter_map(Option::take) {
                // Whatever else went wrong, `stop` will say that it ended early.
                let _ = recording.finish(chart);
            }
        }
    }
}

#[cfg(not(feature = "compiler"))]
mod implementation {
    use tickchart::{Chart, Instance};

    use crate::status::{Failure, Outcome, TICKCHART_UNSUPPORTED};

    #[derive(Default)]
    pub(crate) struct Recordings {}

    impl Recordings {
        pub fn start(&mut self, chart: &mut Chart, instance: Instance, _path: &str) -> Outcome {
            self.stop(chart, instance)
        }

        pub fn stop(&mut self, _chart: &mut Chart, _instance: Instance) -> Outcome {
            Err(Failure::new(TICKCHART_UNSUPPORTED, "a build without the compiler cannot record"))
        }

        pub fn end_all(&mut self, _chart: &mut Chart) {}
    }
}
