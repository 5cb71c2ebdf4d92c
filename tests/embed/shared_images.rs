//! EGLImages and dma-bufs.

use glesium::{Device, Edge, EglImageHandle, ErrorKind, Profile, SharedImage};

use crate::host::{Api, Host};
use crate::kind;

fn picture([width, height]: [u32; 2]) -> Vec<u8> {
    (0..4 * width * height).map(|i| (7 * i + i / 251) as u8).collect()
}

fn devices() -> impl Iterator<Item = Device> {
    Profile::ALL
        .iter()
        .map(|&profile| Device::builder().backend(glesium::Backend::Gles).profile(profile).build().unwrap())
}

fn beside(device: &Device) -> Host {
    Host::on(device.egl_display().unwrap(), Api::Es)
}

/// A texture of the host's context, which is not the device's.
fn shared(host: &Host, device: &Device, size: [u32; 2], pixels: &[u8], is_yuv: bool) -> (u32, SharedImage) {
    host.make_current();
    let texture = host.texture(size, pixels);
    let import = |image| {
        // SAFETY: it is an image of that display, and lives while it is imported.
        let image = unsafe { EglImageHandle::new(image) };
        device.import_egl_image(if is_yuv { image.external() } else { image }, size).unwrap()
    };
    (texture, host.with_image(texture, import))
}

#[test]
fn an_egl_image_is_read_where_it_lies_and_drawn_into() {
    let _turn = crate::one_at_a_time();
    for device in devices() {
        let host = beside(&device);
        for size @ [width, height] in [[1, 1], [67, 9], [16, 16]] {
            let pixels = picture(size);
            let (_, camera) = shared(&host, &device, size, &pixels, false);
            let (screen, target) = shared(&host, &device, size, &vec![0; pixels.len()], false);
            let frame = camera.to_tensor().unwrap();
            assert_eq!((frame.shape(), camera.size()), (&[height as usize, width as usize, 4][..], size));
            assert_eq!(frame.to_vec::<u8>().unwrap(), pixels, "{size:?} {}", device.info());
            target.write(&frame.flip(0).unwrap()).unwrap();
            host.make_current();
            let flipped = Vec::from_iter(pixels.chunks(4 * width as usize).rev().flatten().copied());
            assert_eq!(host.pixels(screen, size), flipped, "{size:?} {}", device.info());

            // A filter leaves the sampling of the shared texture as it found it.
            frame.blur(1.5, Edge::Nearest).unwrap();
            drop(camera);
            assert_eq!(frame.to_vec::<u8>().unwrap(), pixels);
        }
    }
}

#[test]
fn a_frame_that_the_driver_converts_is_read_and_not_written() {
    let _turn = crate::one_at_a_time();
    for device in devices() {
        let (host, size) = (beside(&device), [12, 5]);
        let (_, camera) = shared(&host, &device, size, &picture(size), true);
        let frame = camera.to_tensor().unwrap();
        assert_eq!(frame.to_vec::<u8>().unwrap(), picture(size), "{}", device.info());
        assert_eq!(kind(camera.write(&frame)), Some(ErrorKind::Unsupported));
    }
}

#[test]
fn sharing_costs_no_texture_and_mistakes_leave_the_device_usable() {
    let _turn = crate::one_at_a_time();

    let device = Device::builder().backend(glesium::Backend::Gles).profile(Profile::VideocoreIv).build().unwrap();
    let (host, size) = (beside(&device), [67, 9]);
    let (_, image) = shared(&host, &device, size, &picture(size), false);
    let allocations = device.memory().allocations;
    let frame = image.to_tensor().unwrap();
    assert_eq!(device.memory().allocations, allocations);

    assert_eq!(kind(image.write(&frame.quarter_turns(1).unwrap())), Some(ErrorKind::ShapeMismatch));
    // SAFETY: EGL refuses a null image by itself.
    let null = unsafe { EglImageHandle::new(std::ptr::null()) };
    assert_eq!(kind(device.import_egl_image(null, size)), Some(ErrorKind::InvalidArgument));
    assert_eq!(kind(device.import_egl_image(null, [0, 1])), Some(ErrorKind::InvalidArgument));
    assert_eq!(kind(Device::cpu().import_egl_image(null, size)), Some(ErrorKind::Unsupported));
    crate::check_product(&device, [3, 4, 5]);
}

/// llvmpipe takes any file that it can map as a dma-buf.
#[cfg(target_os = "linux")]
#[test]
#[ignore = "needs Mesa 25's llvmpipe: scripts/rigs/shared-buffers"]
fn a_dma_buf_is_read_and_written_with_its_offset_and_stride() {
    use std::os::fd::AsFd;
    use std::os::unix::fs::FileExt;

    use glesium::{DmaBuf, YuvColors};

    let _turn = crate::one_at_a_time();
    let (size, pixels, offset, stride) = ([20, 8], picture([20, 8]), 4096, 256);
    let buffer = |rows: &mut dyn Iterator<Item = &[u8]>| {
        let file = tempfile::tempfile().unwrap();
        file.set_len(1 << 16).unwrap();
        rows.zip(0..).for_each(|(row, at)| file.write_all_at(row, (offset + at * stride).into()).unwrap());
        file
    };
    for device in devices() {
        let import = |file: &std::fs::File, format: &[u8; 4]| {
            device.import_dma_buf(&DmaBuf::new(size, *format).plane(file.as_fd(), offset, stride).modifier(0))
        };
        let camera = buffer(&mut pixels.chunks(80));
        let frame = import(&camera, b"AB24").unwrap().to_tensor().unwrap();
        assert_eq!(frame.to_vec::<u8>().unwrap(), pixels, "{}", device.info());

        // This format has blue first.
        let (screen, mut row) = (buffer(&mut [].into_iter()), [0; 80]);
        import(&screen, b"AR24").unwrap().write(&frame).unwrap();
        screen.read_exact_at(&mut row, (offset + 7 * stride).into()).unwrap();
        assert_eq!(row[..], Vec::from_iter(pixels[7 * 80..].chunks(4).flat_map(|p| [p[2], p[1], p[0], p[3]])));

        // Red in JPEG's colours. llvmpipe takes no second plane, so this is not NV12.
        let webcam = buffer(&mut [&[76, 85, 76, 255].repeat(10)[..]; 8].into_iter());
        let yuyv = DmaBuf::new(size, *b"YUYV").plane(webcam.as_fd(), offset, stride).colors(YuvColors::Bt601Full);
        let red = device.import_dma_buf(&yuyv).unwrap().to_tensor().unwrap();
        let is_red =
            |pixel: &[u8]| pixel.iter().zip([254, 0, 0, 255]).all(|(found, wanted)| found.abs_diff(wanted) <= 2);
        assert!(red.to_vec::<u8>().unwrap().chunks(4).all(is_red), "{red}");

        assert_eq!(kind(import(&camera, b"????")), Some(ErrorKind::InvalidArgument));
        assert_eq!(kind(device.import_dma_buf(&DmaBuf::new(size, *b"AB24"))), Some(ErrorKind::InvalidArgument));
    }
}
