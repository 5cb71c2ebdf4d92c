//! Creating, reading, overwriting and moving tensors.

use glesium::{Device, ElementType, Profile, Storage, ValueRange};
use proptest::collection::vec;

use crate::oracle::transposed;
use crate::setups::{bits, floating_storages, on_each, on_each_profile, open, property, storages, uniform, words};

const SPECIALS: [f32; 9] = [0.0, -0.0, 1e-45, -1e-39, f32::INFINITY, f32::NEG_INFINITY, f32::NAN, f32::MAX, f32::MIN];

#[test]
fn any_shape_and_type_survives_upload_transpose_and_readback() {
    on_each(|device| {
        property(12, (vec(1..9usize, 0..3), 1..70usize, 1..70usize), |(mut shape, rows, columns)| {
            shape.extend([rows, columns]);
            let values = words(shape.iter().product(), 1);
            let tensor = device.tensor(&shape, &values).unwrap();
            assert_eq!(tensor.to_vec::<u32>().unwrap(), values);
            assert_eq!(tensor.transpose().unwrap().to_vec::<u32>().unwrap(), transposed(&values, rows, columns));

            let bytes: Vec<u8> = values.iter().map(|&word| word as u8).collect();
            let tensor = device.tensor(&shape, &bytes).unwrap().transpose().unwrap();
            assert_eq!(tensor.shape()[shape.len() - 2..], [columns, rows]);
            assert_eq!(tensor.to_vec::<u8>().unwrap(), transposed(&bytes, rows, columns));
        });
    });
}

#[test]
fn transposing_moves_the_stored_values_of_every_storage() {
    on_each(|device| {
        for storage in storages(device) {
            for [rows, columns] in [[8, 12], [19, 34]] {
                let tensor = device.tensor_as([2, rows, columns], &uniform(2 * rows * columns, 2), storage).unwrap();
                let expected = transposed(&tensor.to_vec::<f32>().unwrap(), rows, columns);
                assert_eq!(bits(&tensor.transpose().unwrap().to_vec().unwrap()), bits(&expected), "{storage}");
            }
        }
    });
}

#[test]
fn specials_keep_their_bits_through_upload_copy_and_readback() {
    let mut values = SPECIALS.to_vec();
    values.extend([f32::from_bits(0xFFC1_2345), f32::MIN_POSITIVE, 1.0]);
    on_each(|device| {
        for storage in floating_storages(device) {
            let tensor = device.tensor_as([3, 4], &values, storage).unwrap();
            assert_eq!(bits(&tensor.clone().to_vec().unwrap()), bits(&values));
            assert_eq!(bits(&tensor.transpose().unwrap().to_vec().unwrap()), bits(&transposed(&values, 3, 4)));
        }
        for value in SPECIALS {
            assert_eq!(bits(&device.full([5], value).unwrap().to_vec().unwrap()), [value.to_bits(); 5]);
        }
    });
}

#[test]
fn indices_stay_exact_past_every_precision_boundary() {
    // 2^23 lies inside, and no side is even.
    let [rows, columns] = [2049, 4099];
    let values: Vec<u32> = (0..(rows * columns) as u32).collect();
    let expected = transposed(&values, rows, columns);
    for profile in [Profile::Native, Profile::Mali400, Profile::VideocoreIv] {
        let tensor = open(profile).tensor([rows, columns], &values).unwrap();
        assert!(tensor.transpose().unwrap().to_vec::<u32>().unwrap() == expected, "{profile}");
    }
}

#[test]
fn row_strides_are_respected_both_ways() {
    // An RGBA image 5 pixels wide, with 32 bytes from row to row and none after the last.
    let padded: Vec<u8> = (0..2 * 32 + 20).collect();
    let packed: Vec<u8> = padded.chunks(32).flat_map(|row| &row[..20]).copied().collect();
    on_each(|device| {
        let mut image = device.tensor_strided([3, 5, 4], &padded, 32).unwrap();
        assert_eq!(image.to_vec::<u8>().unwrap(), packed);
        image.fill(9u8).unwrap();
        let mut out = padded.clone();
        image.read_strided(&mut out, 32).unwrap();
        assert!(out.iter().enumerate().all(|(at, &byte)| byte == if at % 32 < 20 { 9 } else { at as u8 }));
        image.write_strided(&padded, 32).unwrap();
        assert_eq!(image.to_vec::<u8>().unwrap(), packed);
    });
}

#[test]
fn writing_changes_no_clone_reshape_or_started_read() {
    on_each(|device| {
        let mut tensor = device.tensor([2, 3], &[1, 2, 3, 4, 5, 6]).unwrap();
        let (flat, pending) = (tensor.reshape([6]).unwrap(), tensor.start_read::<i32>().unwrap());
        tensor.write(&[-1; 6]).unwrap();
        assert_eq!(tensor.to_vec::<i32>().unwrap(), [-1; 6]);
        assert_eq!(flat.to_vec::<i32>().unwrap(), [1, 2, 3, 4, 5, 6]);
        assert_eq!(pending.wait().unwrap(), [1, 2, 3, 4, 5, 6]);

        let allocations = device.memory().allocations;
        tensor.write(&[i32::MIN; 6]).unwrap();
        let mut out = [0; 6];
        tensor.read_into(&mut out).unwrap();
        assert_eq!((out, device.memory().allocations), ([i32::MIN; 6], allocations));
    });
}

#[test]
fn a_started_read_becomes_ready_and_matches_a_plain_one() {
    on_each(|device| {
        for storage in storages(device) {
            let tensor = device.tensor_as([37, 21], &uniform(37 * 21, 3), storage).unwrap();
            let readback = tensor.start_read::<f32>().unwrap();
            device.finish().unwrap();
            assert!(readback.is_ready().unwrap());
            assert_eq!(readback.wait().unwrap(), tensor.to_vec::<f32>().unwrap());
        }
    });
}

#[test]
fn an_overwrite_keeps_a_given_range_and_renews_one_from_the_data() {
    on_each_profile(|device| {
        let range = ValueRange::new(0.0, 255.0).unwrap();
        let mut given = device.tensor_as([2], &[1.0, 2.0], Storage::Unorm8.with_range(range)).unwrap();
        let mut derived = device.tensor_as([2], &[1.0, 2.0], Storage::Unorm8).unwrap();
        for tensor in [&mut given, &mut derived] {
            tensor.write(&[-10.0, 500.0]).unwrap();
        }
        assert_eq!(given.to_vec::<f32>().unwrap(), [0.0, 255.0]);
        assert_eq!(derived.to_vec::<f32>().unwrap(), [-10.0, 500.0]);
        given.fill(7.0).unwrap();
        assert_eq!((given.to_vec::<f32>().unwrap(), given.range()), (vec![7.0; 2], Some(range)));
    });
}

#[test]
fn scalars_and_empty_tensors_behave_as_in_numpy() {
    on_each(|device| {
        let scalar = device.tensor([], &[2.5]).unwrap();
        assert_eq!((scalar.len(), scalar.transpose().unwrap().to_vec::<f32>().unwrap()), (1, vec![2.5]));
        let empty = device.full([3, 0], 1.0).unwrap().transpose().unwrap().to_storage(Storage::Fixed16).unwrap();
        assert_eq!((empty.shape(), empty.size_in_bytes()), (&[0, 3][..], 0));
        assert!(empty.start_read::<f32>().unwrap().wait().unwrap().is_empty());
    });
}

#[test]
fn size_follows_the_storage() {
    let device = open(Profile::Native);
    for (storage, bytes) in [(Storage::Float, 4), (Storage::Rgba8, 4), (Storage::Fixed16, 2), (Storage::Unorm8, 1)] {
        let tensor = device.tensor_as([64, 64], &uniform(4096, 4), storage).unwrap();
        assert_eq!((tensor.storage(), tensor.element_type()), (storage, ElementType::F32));
        assert_eq!((tensor.size_in_bytes(), device.memory().in_use), (4096 * bytes, 4096 * bytes));
    }
}

#[test]
fn display_aligns_columns_and_shortens_large_tensors() {
    let device = Device::cpu();
    let matrix = device.tensor([2, 2], &[1.0, -2.5, 30.0, 4.0]).unwrap();
    assert_eq!(matrix.to_string(), "[[ 1.0, -2.5],\n [30.0,  4.0]]");
    assert_eq!(format!("{:.2}", matrix.reshape([4]).unwrap()), "[ 1.00, -2.50, 30.00,  4.00]");
    let long = device.tensor([2000], &(0..2000).collect::<Vec<i32>>()).unwrap();
    assert_eq!(long.to_string(), "[   0,    1,    2, ..., 1997, 1998, 1999]");
}

#[cfg(all(feature = "kernel", target_os = "linux"))]
#[test]
fn an_overflow_in_half_arithmetic_is_still_warned_of_after_a_transpose_conversion_or_product() {
    use std::sync::atomic::{AtomicUsize, Ordering};

    struct Warnings(AtomicUsize);
    impl log::Log for Warnings {
        fn enabled(&self, _: &log::Metadata) -> bool {
            true
        }
        fn log(&self, record: &log::Record) {
            self.0.fetch_add(record.args().to_string().contains("half precision overflows").into(), Ordering::Relaxed);
        }
        fn flush(&self) {}
    }
    static WARNINGS: Warnings = Warnings(AtomicUsize::new(0));

    let name = "tensors::an_overflow_in_half_arithmetic_is_still_warned_of_after_a_transpose_conversion_or_product";
    crate::child::in_child(name, "", || {
        log::set_logger(&WARNINGS).unwrap();
        log::set_max_level(log::LevelFilter::Warn);
        let device =
            crate::setups::builder(glesium::Profile::Mali400).accuracy(glesium::Accuracy::Fast).build().unwrap();
        let (plain, given) = (device.full([2, 2], 1.0).unwrap(), device.full([2, 2], f32::INFINITY).unwrap());
        let overflowed = device.full([2, 2], 300.0).unwrap().div(0.003).unwrap().div(&plain).unwrap();
        let held = Storage::Fixed16.with_range(ValueRange::new(0.0, 65_504.0).unwrap());
        for (source, warnings) in [(given, 0), (overflowed, 1)] {
            let converted = source.to_storage(held).unwrap().to_storage(Storage::Rgba8);
            for result in [source.transpose(), converted, plain.matmul(&source)] {
                result.unwrap().to_vec::<f32>().unwrap();
                assert_eq!(WARNINGS.0.swap(0, Ordering::Relaxed), warnings);
            }
        }
    });
}
