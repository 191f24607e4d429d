use supercycle_hd::{Manifest, Pack, PackError, limits};

const TILE: &str = "{ tile = '0123456789abcdef', at = [0, 0] }";

fn png(width: u32, height: u32, colour: png::ColorType, depth: png::BitDepth, byte: u8) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, width, height);
    encoder.set_color(colour);
    encoder.set_depth(depth);
    encoder.set_palette(&[255; 3]);
    let size = (width * height) as usize * colour.samples() * depth as usize / 8;
    encoder.write_header().unwrap().write_image_data(&vec![byte; size]).unwrap();
    bytes
}

fn white(width: u32) -> Vec<u8> {
    png(width, 8, png::ColorType::Rgba, png::BitDepth::Eight, 255)
}

fn manifest(image: &str, tiles: &str) -> String {
    format!("version = 1\nscale = 1\n[[sheet]]\nimage = '{image}'\ntiles = [{tiles}]\n")
}

fn load(manifest: &str, image: &[u8]) -> Result<Pack, PackError> {
    Pack::load(manifest.as_bytes(), &mut |_| Ok(image.to_vec()))
}

#[test]
fn a_path_that_could_leave_the_folder_is_refused_on_every_system() {
    let paths = [
        "../a.png",
        "b/../../a.png",
        "/etc/a.png",
        "C:/a.png",
        "C:a.png",
        r"..\a.png",
        r"\\host\share\a.png",
        "//host/a.png",
        ".. /a.png",
        "a.png:stream",
        "./a.png",
        "b//a.png",
        "",
    ];
    for path in paths {
        let read = &mut |name: &str| panic!("{name} was read");
        assert!(matches!(Pack::load(manifest(path, TILE).as_bytes(), read), Err(PackError::Outside(_))), "{path}");
    }
    assert_eq!(load(&manifest("sub folder/é..png", TILE), &white(8)).unwrap().tile_count(), 1);
}

#[test]
#[cfg(unix)]
fn links_and_folders_are_not_read() {
    use std::os::unix::fs::symlink;

    let root = tempfile::tempdir().unwrap();
    let (outside, folder) = (root.path(), root.path().join("pack"));
    std::fs::create_dir_all(folder.join("real")).unwrap();
    [outside, &folder.join("real")].iter().for_each(|place| std::fs::write(place.join("a.png"), white(8)).unwrap());
    symlink(outside.join("a.png"), folder.join("link.png")).unwrap();
    symlink(outside, folder.join("link")).unwrap();
    let open = |image| {
        std::fs::write(folder.join("pack.toml"), manifest(image, TILE)).unwrap();
        Pack::open(&folder).map_err(|error| error.to_string())
    };
    assert!(open("real/a.png").is_ok());
    for (image, reason) in
        [("link.png", "symbolic"), ("link/a.png", "symbolic"), ("real", "not a file"), ("no", "\"no\"")]
    {
        assert!(open(image).unwrap_err().contains(reason), "{image}");
    }
    std::fs::rename(folder.join("pack.toml"), outside.join("pack.toml")).unwrap();
    symlink(outside.join("pack.toml"), folder.join("pack.toml")).unwrap();
    assert!(Pack::open(&folder).unwrap_err().to_string().contains("symbolic"));
}

#[test]
fn each_fault_is_named() {
    let good = manifest("a.png", TILE);
    let sheets = "[[sheet]]\nimage = 'a'\ntiles = []\n".repeat(limits::SHEETS);
    for (manifest, image, reason) in [
        (good.replace("version = 1", "version = 2\nfuture = 1"), white(8), "version 2"),
        (good.replace("version = 1", ""), white(8), "version"),
        (good.replace("scale = 1", "scale = 9"), white(8), "from 1 to 8"),
        (good.replace("scale = 1", "scale = 2"), white(16), "16 by 8 pixels"),
        (good.replace("0123", "+123"), white(8), "line 5: a hash has 16"),
        (good.replace("at =", "place ="), white(8), "`place`"),
        (manifest("a.png", &format!("{TILE}, {TILE}")), white(8), "0123456789abcdef is replaced twice"),
        (manifest("a.png", &format!("{TILE},").repeat(limits::TILES + 1)), white(8), "16384 tiles"),
        (manifest(&"a".repeat(241), TILE), white(8), "240 bytes"),
        (good.clone() + &sheets, white(8), "1024 images"),
        (good.clone() + &" ".repeat(limits::MANIFEST), white(8), "bytes in its manifest"),
        (format!("a = {}", "[".repeat(100_000)), white(8), "line 1"),
        (good.clone(), white(4097), "the limit is 4096"),
        (good.clone(), b"GIF89a, and more".to_vec(), "\"a.png\" cannot be read"),
    ] {
        let error = load(&manifest, &image).unwrap_err().to_string();
        assert!(error.contains(reason), "{error}");
    }
}

#[test]
fn files_open_in_the_forms_that_people_save() {
    use png::{BitDepth::*, ColorType::*};

    let good = manifest("a.png", TILE);
    let clean = load(&good, &white(8)).unwrap();
    for (colour, depth, byte) in [
        (Rgb, Eight, 255),
        (Rgba, Sixteen, 255),
        (Grayscale, One, 255),
        (GrayscaleAlpha, Eight, 255),
        (Indexed, Four, 0),
    ] {
        assert!(load(&good, &png(8, 8, colour, depth, byte)).unwrap().atlas() == clean.atlas(), "{colour:?}");
    }
    let parsed = Manifest::parse(good.as_bytes()).unwrap();
    let windows = format!("\u{FEFF}{}", good.replace('\n', "\r\n").replace("abcdef", "ABCDEF"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    for bytes in [windows.as_bytes(), &utf16, parsed.to_string().as_bytes()] {
        assert_eq!(Manifest::parse(bytes).unwrap(), parsed);
    }
}

#[test]
fn an_image_that_is_cut_short_is_an_error() {
    let (good, image) = (manifest("a.png", TILE), white(8));
    // The last 24 bytes are the end of the stream, two checksums and the closing chunk.
    assert!((0..image.len() - 24).all(|length| load(&good, &image[..length]).is_err()));
}

/// 16 images of 4,096 pixels square reach the limit. These have only a header, so decoding one is another error.
#[test]
fn too_many_pixels_are_refused_before_any_is_decoded() {
    let mut header = Vec::new();
    drop(png::Encoder::new(&mut header, 4096, 4096).write_header());
    let sheets = manifest("a.png", TILE) + &"[[sheet]]\nimage = 'a.png'\ntiles = []\n".repeat(16);
    let error = load(&sheets, &header).unwrap_err().to_string();
    assert!(error.contains("pixels in its images"), "{error}");
}
