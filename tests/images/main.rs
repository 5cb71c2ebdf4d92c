//! Operations on images, against their definitions in f64.

mod cases;
mod floats;
mod large;
mod layouts;
mod mistakes;
mod neighbours;
mod oracle;
mod pixels;
#[path = "../core/setups.rs"]
#[allow(dead_code, reason = "other test binaries use the rest")]
mod setups;
mod warps;

use glesium::{Device, Profile};
use setups::builder;

/// Compiling shaders takes most of the time, so each device runs every case.
fn every_case(device: &Device) {
    let info = device.info();
    println!("on {} {} with textures of {}", info.backend, info.profile, info.max_texture_size);
    cases::moves(device);
    cases::blurs(device);
    cases::convolutions(device);
    cases::resizes(device);
    cases::colors(device);
    cases::camera_frames(device);
    cases::network_inputs(device);
    neighbours::extremes(device);
    neighbours::medians_and_gradients(device);
    pixels::blends(device);
    pixels::tables(device);
    pixels::drawings(device);
    pixels::yuv_both_ways(device);
    warps::matrices(device);
    warps::placements(device);
    layouts::pictures(device);
}

#[test]
fn every_operation_on_every_profile() {
    Profile::ALL.iter().for_each(|&profile| every_case(&setups::open(profile)));
}

#[test]
fn maps_floats_and_histograms_everywhere() {
    setups::on_each(|device| {
        warps::maps(device);
        floats::blur_resize_and_warp(device);
        pixels::histograms(device);
    });
}

#[test]
fn every_operation_on_desktop_gl_and_the_cpu() {
    every_case(&builder(Profile::Native).backend(glesium::Backend::Gl).build().unwrap());
    every_case(&Device::cpu());
}

#[test]
fn every_operation_under_a_16_texel_limit() {
    for profile in [Profile::Native, Profile::Mali400] {
        every_case(&builder(profile).max_texture_size(16).build().unwrap());
    }
}
