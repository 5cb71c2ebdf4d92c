//! Each operation's definition, in f64 and with nothing rounded on the way.

use glesium::{Device, Edge, ResizeFilter, Tensor};

use crate::setups::words;

#[derive(Clone)]
pub struct Image {
    /// Height, width and channels.
    pub shape: [usize; 3],
    pub levels: Vec<f64>,
}

/// For each output along an axis, the pixels that it reads and their weights.
pub type Taps = Vec<Vec<(usize, f64)>>;

impl Image {
    pub fn from_fn(shape: [usize; 3], level: impl Fn(usize, usize, usize) -> f64) -> Self {
        let [height, width, channels] = shape;
        let at = |index: usize| level(index / channels / width, index / channels % width, index % channels);
        Self { shape, levels: (0..height * width * channels).map(at).collect() }
    }

    /// Noise over steps from dark to bright, so that a wide blur of it is not all grey.
    pub fn noise(shape: [usize; 3]) -> Self {
        let [height, width, channels] = shape;
        let words = words(height * width * channels, width as u64);
        Self::from_fn(shape, |y, x, channel| {
            let noise = (words[(y * width + x) * channels + channel] % 256) as f64;
            [noise, 255.0 - noise % 16.0, noise % 16.0][(3 * x / width + 2 * y / height + channel) % 3]
        })
    }

    pub fn at(&self, y: usize, x: usize, channel: usize) -> f64 {
        self.levels[(y * self.shape[1] + x) * self.shape[2] + channel]
    }

    pub fn bytes(&self) -> Vec<u8> {
        self.levels.iter().map(|level| level.round() as u8).collect()
    }

    pub fn on(&self, device: &Device) -> Tensor {
        device.tensor(self.shape, &self.bytes()).unwrap()
    }

    fn weighed(&self, down: &Taps, across: &Taps) -> Self {
        let [height, _, channels] = self.shape;
        let rows = Self::from_fn([height, across.len(), channels], |y, x, channel| {
            across[x].iter().map(|&(x, weight)| weight * self.at(y, x, channel)).sum()
        });
        Self::from_fn([down.len(), across.len(), channels], |y, x, channel| {
            down[y].iter().map(|&(y, weight)| weight * rows.at(y, x, channel)).sum()
        })
    }

    pub fn blurred(&self, sigma: f64, edge: Edge) -> Self {
        self.weighed(&gaussian(self.shape[0], sigma, edge), &gaussian(self.shape[1], sigma, edge))
    }

    pub fn cropped(&self, rows: std::ops::Range<usize>, columns: std::ops::Range<usize>) -> Self {
        Self::from_fn([rows.len(), columns.len(), self.shape[2]], |y, x, c| {
            self.at(rows.start + y, columns.start + x, c)
        })
    }

    /// Any pixel, inside or not.
    pub fn beyond(&self, y: i64, x: i64, channel: usize, edge: Edge) -> f64 {
        seen(y, self.shape[0], edge).zip(seen(x, self.shape[1], edge)).map_or(0.0, |(y, x)| self.at(y, x, channel))
    }

    /// Each pixel is a bilinear sample at the x and y that `place` gives for its own.
    pub fn sampled(&self, [height, width]: [usize; 2], edge: Edge, place: impl Fn(f64, f64) -> [f64; 2]) -> Self {
        Self::from_fn([height, width, self.shape[2]], |y, x, channel| {
            let [x, y] = place(x as f64, y as f64);
            let (left, top) = (x.floor(), y.floor());
            let row = |y: i64| {
                self.beyond(y, left as i64, channel, edge) * (1.0 - (x - left))
                    + self.beyond(y, left as i64 + 1, channel, edge) * (x - left)
            };
            row(top as i64) * (1.0 - (y - top)) + row(top as i64 + 1) * (y - top)
        })
    }

    /// As Pillow does it, with bytes between the two axes: that matters where a filter overshoots.
    pub fn resized_in_bytes(&self, size: [usize; 2], filter: ResizeFilter) -> Self {
        // The order of Pillow 13.
        let [down, across] = [0, 1].map(|axis| self.shape[axis] as isize - size[axis] as isize);
        let between = if down > 0 && down > 2 * across { [size[0], self.shape[1]] } else { [self.shape[0], size[1]] };
        let mut rows = self.resized(between, filter);
        rows.levels.iter_mut().for_each(|level| *level = level.clamp(0.0, 255.0));
        rows.resized(size, filter)
    }

    pub fn resized(&self, [height, width]: [usize; 2], filter: ResizeFilter) -> Self {
        self.weighed(&resampling(self.shape[0], height, filter), &resampling(self.shape[1], width, filter))
    }

    pub fn convolved(&self, [rows, columns]: [usize; 2], weights: &[f32], offset: f32, edge: Edge) -> Self {
        Self::from_fn(self.shape, |y, x, channel| {
            let term = |(index, &weight): (usize, &f32)| {
                let y = seen((y + rows / 2) as i64 - (index / columns) as i64, self.shape[0], edge)?;
                let x = seen((x + columns / 2) as i64 - (index % columns) as i64, self.shape[1], edge)?;
                Some(f64::from(weight) * self.at(y, x, channel))
            };
            weights.iter().enumerate().filter_map(term).sum::<f64>() + f64::from(offset)
        })
    }

    pub fn turned_left(&self) -> Self {
        let [height, width, channels] = self.shape;
        Self::from_fn([width, height, channels], |y, x, channel| self.at(x, width - 1 - y, channel))
    }

    /// Holds `found` to the documented levels from this image, rounded.
    #[track_caller]
    pub fn assert_near(&self, found: &Tensor, case: &str) {
        self.assert_within(levels_allowed(found.device()), found, case);
    }

    #[track_caller]
    pub fn assert_within(&self, levels: u8, found: &Tensor, case: &str) {
        assert_eq!(found.shape(), self.shape, "{case}");
        for (index, (found, expected)) in found.to_vec::<u8>().unwrap().into_iter().zip(self.bytes()).enumerate() {
            assert!(found.abs_diff(expected) <= levels, "{case}, {:?}: {found} at {index}, not {expected}", self.shape);
        }
    }
}

pub fn levels_allowed(device: &Device) -> u8 {
    if device.info().precision.is_single() { 1 } else { 2 }
}

/// Bounces or steps back until it is inside.
fn seen(mut index: i64, len: usize, edge: Edge) -> Option<usize> {
    let last = len as i64 - 1;
    if matches!(edge, Edge::Reflect | Edge::Mirror | Edge::Wrap) {
        // Every period divides this.
        index %= 2 * (last + 1) * last.max(1);
    }
    while !(0..=last).contains(&index) {
        let (border, outwards) = if index < 0 { (0, -1) } else { (last, 1) };
        index = match edge {
            Edge::Reflect => 2 * border + outwards - index,
            Edge::Mirror if last > 0 => 2 * border - index,
            Edge::Wrap => index - outwards * len as i64,
            Edge::Zero => return None,
            _ => border,
        };
    }
    Some(index as usize)
}

pub fn gaussian(len: usize, sigma: f64, edge: Edge) -> Taps {
    let radius = (4.0 * sigma).round() as i64;
    let weights: Vec<_> = (-radius..=radius).map(|d| (d, (-((d * d) as f64) / (2.0 * sigma * sigma)).exp())).collect();
    let total: f64 = weights.iter().map(|(_, weight)| weight).sum();
    let taps =
        |at| weights.iter().filter_map(|&(d, weight)| Some((seen(at + d, len, edge)?, weight / total))).collect();
    (0..len as i64).map(taps).collect()
}

/// In whole numbers: an old pixel is `2 * to` wide, and a new one `2 * from`.
pub fn resampling(from: usize, to: usize, filter: ResizeFilter) -> Taps {
    let (old, new) = (to as i64, from as i64);
    let weight = |distance: i64| match filter {
        ResizeFilter::Nearest => i64::from(-old < distance && distance <= old),
        ResizeFilter::Bilinear => 2 * old.max(new) - distance.abs(),
        // Keys's cubic with a = -1/2, times twice the cube of the unit.
        ResizeFilter::Bicubic => match (distance.abs(), 2 * old.max(new)) {
            (x, unit) if x < unit => 3 * x.pow(3) - 5 * x * x * unit + 2 * unit.pow(3),
            (x, unit) if x < 2 * unit => -x.pow(3) + 5 * x * x * unit - 8 * x * unit * unit + 4 * unit.pow(3),
            _ => 0,
        },
        ResizeFilter::Area => (distance + old).min(new) - (distance - old).max(-new),
        ResizeFilter::Box => i64::from(-old.max(new) < distance && distance <= old.max(new)),
        _ => 2 * old - distance.abs(),
    };
    let taps = |output: i64| {
        let weights = (0..new).map(|pixel| (pixel as usize, weight((2 * pixel + 1) * old - (2 * output + 1) * new)));
        let weights: Vec<_> =
            weights.filter(|&(_, weight)| weight > 0 || filter == ResizeFilter::Bicubic && weight < 0).collect();
        let total: i64 = weights.iter().map(|(_, weight)| weight).sum();
        weights.into_iter().map(|(pixel, weight)| (pixel, weight as f64 / total as f64)).collect()
    };
    (0..old).map(taps).collect()
}

/// ITU-R BT.601's video range, by its published factors.
pub fn from_bt601(y: u8, u: u8, v: u8) -> [f64; 4] {
    let (y, u, v) = (1.164_383 * (f64::from(y) - 16.0), f64::from(u) - 128.0, f64::from(v) - 128.0);
    [y + 1.596_027 * v, y - 0.391_762 * u - 0.812_968 * v, y + 2.017_232 * u, 255.0]
}
