//! The commands that read and write pictures.

use image::{DynamicImage, GrayImage, ImageBuffer, Luma, Rgb, RgbImage, RgbaImage};

use crate::support::Folder;

fn save(folder: &Folder, name: &str, image: impl Into<DynamicImage>) {
    image.into().save(folder.path(name)).unwrap();
}

/// Runs a command that writes `out.png`.
fn result(folder: &Folder, words: &str) -> DynamicImage {
    assert_eq!(folder.run(&format!("{words} -o out.png")).succeeds().stdout, "");
    image::open(folder.path("out.png")).unwrap()
}

#[test]
fn a_blur_is_that_of_scipy() {
    let folder = Folder::new();
    save(&folder, "in.png", GrayImage::from_raw(5, 1, vec![200, 0, 0, 0, 100]).unwrap());
    // Weights of 0.399, 0.242, 0.054, 0.004 and 0.0001.
    assert_eq!(result(&folder, "blur in.png --sigma 1").as_bytes(), [128, 60, 18, 31, 64]);
    assert_eq!(result(&folder, "blur in.png --sigma 1 --edge wrap --backend cpu").as_bytes(), [104, 54, 18, 36, 88]);
}

#[test]
fn a_size_is_width_first_and_each_filter_has_its_name() {
    let folder = Folder::new();
    save(&folder, "in.png", GrayImage::from_raw(5, 1, vec![200, 0, 100, 40, 80]).unwrap());
    let filters = [
        ("", [88, 65]),
        ("--filter nearest", [0, 40]),
        ("--filter area", [100, 68]),
        ("--filter box", [100, 60]),
        ("--filter bilinear-aliased", [50, 50]),
    ];
    for (filter, row) in filters {
        let image = result(&folder, &format!("resize in.png --size 2x3 --backend cpu {filter}"));
        assert_eq!((image.width(), image.as_bytes()), (2, &row.repeat(3)[..]), "{filter}");
    }
    let report = folder.run("resize in.png --size 2x3 -o out.png --profile mali-400 --json").json();
    assert_eq!((report["shape"].to_string(), report["output"].as_str()), ("[3,2,1]".into(), Some("out.png")));
}

#[test]
fn alpha_weighs_the_colours_of_a_resize_and_not_those_of_a_blur() {
    let folder = Folder::new();
    let pixels = [255, 0, 0, 200, 0, 254, 0, 0];
    save(&folder, "in.png", RgbaImage::from_raw(2, 1, pixels.to_vec()).unwrap());
    let bytes = |words: &str| result(&folder, &format!("{words} --backend cpu")).into_bytes();
    assert_eq!(bytes("resize in.png --size 1x1"), [255, 0, 0, 100]);
    assert_eq!(bytes("resize in.png --size 1x1 --alpha separate"), [128, 127, 0, 100]);
    assert_eq!(bytes("resize in.png --size 2x1"), pixels);
    assert_eq!(bytes("blur in.png --sigma 50")[1..4], [127, 0, 100]);
    assert_eq!(bytes("blur in.png --sigma 50 --alpha weighted")[..4], [255, 0, 0, 100]);
}

#[test]
fn warps_and_windows_are_those_of_opencv() {
    let folder = Folder::new();
    save(&folder, "in.png", GrayImage::from_raw(3, 2, vec![10, 20, 30, 40, 50, 60]).unwrap());
    let bytes = |words: &str| result(&folder, words).into_bytes();
    assert_eq!(bytes("warp in.png --matrix=-1,0,2,0,1,0 --size 4x1"), [30, 20, 10, 0]);
    assert_eq!(bytes("warp in.png --matrix=2,0,1,0,2,0,0,0,2 --size 3x1 --edge wrap --backend cpu"), [20, 15, 25]);
    assert_eq!(bytes("erode in.png --size 3x1"), [10, 10, 20, 40, 40, 50]);
    assert_eq!(bytes("dilate in.png --size 1x3"), [40, 50, 60, 40, 50, 60]);
    folder.run("warp in.png --matrix=1,2,3 --size 2x2 -o out.png").fails(2, &["6 or 9"]);
}

#[test]
fn each_exif_turn_is_applied_when_asked() {
    use image::ImageEncoder;
    let (folder, stored) = (Folder::new(), GrayImage::from_raw(3, 2, vec![10, 20, 30, 40, 50, 60]).unwrap());
    for tag in 2..=8 {
        let mut encoder = image::codecs::png::PngEncoder::new(std::fs::File::create(folder.path("in.png")).unwrap());
        encoder
            .set_exif_metadata(
                [b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0", &[tag, 0, 0, 0, 0, 0, 0, 0][..]].concat(),
            )
            .unwrap();
        stored.write_with_encoder(encoder).unwrap();
        let mut upright = DynamicImage::from(stored.clone());
        upright.apply_orientation(image::metadata::Orientation::from_exif(tag).unwrap());
        assert_eq!(result(&folder, "blur in.png --sigma 0 --exif-turn --backend cpu"), upright, "{tag}");
    }
    folder.run("blur in.png --sigma 0 -o out.png --backend cpu").succeeds().says(&["--exif-turn"]);
}

#[test]
fn a_kernel_reads_and_writes_the_levels_of_a_picture() {
    let folder = Folder::new();
    save(&folder, "in.png", RgbImage::from_raw(2, 1, vec![10, 20, 200, 1, 2, 3]).unwrap());
    let kernel = "vec4 kernel(vec4[][] x) { return x[thread.y][thread.x].bgra * 1.4 - 2.0; }";
    std::fs::write(folder.path("k.glsl"), kernel).unwrap();
    assert_eq!(result(&folder, "run k.glsl x=in.png").as_bytes(), [255, 26, 12, 255, 2, 1, 0, 255]);
    folder.run("run k.glsl x=in.png -o out.jpg").fails(2, &["alpha"]);
}

#[test]
fn jpeg_and_sixteen_bit_files_are_read_whatever_their_names() {
    let folder = Folder::new();
    save(&folder, "deep.png", ImageBuffer::from_pixel(2, 2, Luma([257u16 * 90 + 129])));
    folder.run("blur deep.png --sigma 0 -o out.png --backend cpu").succeeds().says(&["rounded to 8 bits"]);
    assert_eq!(image::open(folder.path("out.png")).unwrap().as_bytes(), [91; 4]);

    save(&folder, "in.png", RgbImage::from_pixel(20, 10, Rgb([90, 90, 90])));
    folder.run("resize in.png --size 9x9 -o small.JPG --backend cpu").succeeds();
    std::fs::rename(folder.path("small.JPG"), folder.path("misnamed.png")).unwrap();
    assert_eq!(result(&folder, "blur misnamed.png --sigma 1 --backend cpu").as_bytes(), [90; 9 * 9 * 3]);
}

#[test]
fn a_failure_names_its_cause_and_leaves_the_old_file() {
    let folder = Folder::new();
    save(&folder, "in.png", RgbaImage::new(40, 40));
    save(&folder, "in.jpg", GrayImage::from_fn(64, 64, |x, y| Luma([(x * y) as u8])));
    for name in ["in.png", "in.jpg"] {
        let whole = std::fs::read(folder.path(name)).unwrap();
        folder.write(&name.replace("in", "cut"), &whole[..whole.len() - 30]);
    }
    folder.write("out.png", "old");
    let names = folder.names();
    let failures = [
        ("blur in.png --sigma -1 -o out.png", 2, "not negative"),
        ("blur in.png --sigma 1", 2, "--output"),
        ("blur in.png --sigma 1 -o out.gif", 2, ".png, .jpg"),
        ("blur in.png --sigma 1 -o out.jpg", 2, "JPEG holds none"),
        ("resize in.png --size 0x4 -o out.png", 2, "640x480"),
        ("blur none.png --sigma 1 -o out.png", 1, "cannot read none.png"),
        ("blur out.png --sigma 1 -o out.png", 1, "neither PNG nor JPEG"),
        ("blur cut.png --sigma 1 -o out.png", 1, "cut.png: it is damaged"),
        ("blur cut.jpg --sigma 1 -o out.png", 1, "ends early"),
        ("blur in.png --sigma 1 -o none/out.png", 1, "folder does not exist"),
        ("blur in.png --sigma 1 -o out.png --memory-limit 8K", 1, "limit"),
    ];
    for (words, status, cause) in failures {
        folder.run(words).fails(status, &[cause]);
    }
    assert_eq!((folder.names(), folder.text("out.png")), (names, "old".into()));
}
