//! Recordings. A face has no closures, so it begins one, makes plain calls on the stand-ins, and finishes it.

use serde_json::json;

use super::failure::{Failure, Outcome};
use super::handles::{self, Handle, Object};
use super::report::Report;
use super::{Call, Home, call, check_room};
use crate::tensor::recording::Recorder;
use crate::{Kept, Recording};

enum RecordingState {
    Open(Recorder),
    Failed,
    Finished(Box<Recording>),
}

pub struct RecordingObject(Kept<RecordingState>);

impl Object for RecordingObject {
    const KIND: &str = "recording";
}

fn using<R: Send>(recording: Handle, body: impl FnOnce(&Call, &Recording) -> Outcome<R> + Send) -> Outcome<R> {
    call(recording, |gpu, RecordingObject(kept)| {
        gpu.lend(kept, |state| match state {
            RecordingState::Finished(recording) => body(gpu, recording),
            _ => Err(Failure::invalid("this recording has not been finished: finish it, or record again")),
        })
    })
}

/// Gives the stand-ins, and then the recording.
pub fn begin(device: Handle, inputs: &[Handle]) -> Outcome<Vec<Handle>> {
    call(device, |gpu, _: &Home| {
        let recorder = gpu.recorder(&Vec::from_iter(&gpu.operands(inputs)?))?;
        let mut made = gpu.add_tensors(recorder.inputs.clone())?;
        let recording = gpu.add(RecordingObject(gpu.keep(RecordingState::Open(recorder))));
        made.push(recording.inspect_err(|_| handles::remove_each(&made))?);
        Ok(made)
    })
}

pub fn finish(recording: Handle, outputs: &[Handle]) -> Outcome<()> {
    call(recording, |gpu, RecordingObject(kept)| {
        let outputs = gpu.operands(outputs)?;
        gpu.lend(kept, |state| match std::mem::replace(state, RecordingState::Failed) {
            RecordingState::Open(recorder) => {
                Ok(recorder.finish(&outputs).map(|made| *state = RecordingState::Finished(made.into()))?)
            }
            ended => {
                *state = ended;
                Err(Failure::invalid("a recording is finished only once: begin another"))
            }
        })
    })
}

pub fn info(recording: Handle) -> Outcome<Report> {
    using(recording, |_, recording| {
        Ok(Report::listing(&json!({ "draws": recording.draws(), "size_in_bytes": recording.size_in_bytes() })))
    })
}

pub fn run_all(recording: Handle, inputs: &[Handle], wanted: Option<usize>) -> Outcome<Vec<Handle>> {
    using(recording, |gpu, recording| {
        let outputs = recording.run_all(&Vec::from_iter(&gpu.operands(inputs)?))?;
        check_room(outputs.len(), wanted)?;
        gpu.add_tensors(outputs)
    })
}
