//! Reading NumPy arrays.

use std::fs::File;
use std::io::{BufReader, Read};
use std::path::Path;

use npyz::{AutoSerialize, NpyFile, Order};
use roughfit_compute::zeroed;
use roughfit_path::BatchView;

use crate::date::Dates;
use crate::error::damaged;
use crate::rows::Rows;
use crate::{Error, Options, Problem};

const AXES: [&str; 3] = ["path", "point", "channel"];

/// The values as they are stored, and each axis's length and stride.
pub(crate) fn array(file: &Path) -> Result<(Vec<f64>, Vec<[usize; 2]>), Error> {
    let (size, mut npy) = (
        std::fs::metadata(file)?.len(),
        NpyFile::new(BufReader::new(File::open(file)?)).map_err(damaged(".npy"))?,
    );
    if npy.shape().iter().map(|&length| length.max(1) as f64).product::<f64>() > size as f64 {
        return Err(damaged(".npy")("it is shorter than its header says"));
    }
    let lengths: Vec<usize> = npy.shape().iter().map(|&length| length as usize).collect();
    let stride = |axis: usize| {
        if npy.order() == Order::C { &lengths[axis + 1..] } else { &lengths[..axis] }
            .iter()
            .product()
    };
    let axes = (0..lengths.len()).map(|axis| [lengths[axis], stride(axis)]).collect();
    if npy.dtype() == f64::default_dtype() {
        let mut values = zeroed(&lengths).map_err(roughfit_path::Error::from)?;
        npy.into_inner()
            .read_exact(bytemuck::cast_slice_mut(&mut values))
            .map_err(damaged(".npy"))?;
        return Ok((values, axes));
    }
    macro_rules! try_types {
        ($($type:ty => $convert:expr),*) => {$(
            npy = match npy.try_data::<$type>() {
                Ok(stored) => {
                    let values: Result<_, _> = stored.map(|value| value.map($convert)).collect();
                    return Ok((values.map_err(damaged(".npy"))?, axes));
                }
                Err(npy) => npy,
            };
        )*};
    }
    try_types!(
        f64 => f64::from, f32 => f64::from, npyz::half::f16 => f64::from, bool => f64::from,
        i64 => |x| x as f64, i32 => f64::from, i16 => f64::from, i8 => f64::from,
        u64 => |x| x as f64, u32 => f64::from, u16 => f64::from, u8 => f64::from
    );
    Err(damaged(".npy")(format!("its type, {}, is not one of real numbers", npy.dtype().descr())))
}

pub(crate) fn read(file: &Path, options: &Options) -> Result<Rows, Error> {
    let (values, stored) = array(file)?;
    let usual = if stored.len() == 1 {
        "point".to_owned()
    } else {
        AXES[3 - stored.len().min(3)..].join(",")
    };
    let axes = options.axes.clone().unwrap_or(usual).to_lowercase();
    let names: Vec<&str> = axes.split(',').map(|name| name.trim().trim_end_matches('s')).collect();
    let places = AXES.map(|axis| names.iter().position(|&name| name == axis));
    if names.len() != stored.len()
        || places.iter().flatten().count() != stored.len()
        || places[1].is_none()
    {
        return Err(Problem::Axes { axes, dimensions: stored.len() }.into());
    } else if values.is_empty() {
        return Err(Problem::Empty.into());
    }
    let [paths, points, channels] = places.map(|place| place.map_or([1, 0], |place| stored[place]));
    let mut rows = Rows::new(channels[0], Dates::default());
    rows.numbered = true;
    if options.axes.is_none() && stored.len() > 1 {
        let lengths: Vec<usize> = stored.iter().map(|axis| axis[0]).collect();
        rows.notes.push(format!(
            "the array's shape {lengths:?} is read as {axes}; --axes gives another order"
        ));
    }
    let is_ordered = [(channels, 1), (points, channels[0]), (paths, points[0] * channels[0])]
        .iter()
        .all(|&([length, stride], wanted)| length == 1 || stride == wanted);
    if is_ordered && BatchView::equal(&values, points[0], channels[0])?.check_finite().is_ok() {
        for _ in 0..paths[0] {
            let path = rows.new_path(String::new());
            rows.assign(path, points[0]);
        }
        rows.values = values;
        return Ok(rows);
    }
    rows.reserve(paths[0] * points[0]);
    for path in 0..paths[0] {
        for point in 0..points[0] {
            for channel in 0..channels[0] {
                let value = values[path * paths[1] + point * points[1] + channel * channels[1]];
                if value.is_infinite() {
                    return Err(
                        roughfit_path::Error::NonFinite { path, point, channel, value }.into()
                    );
                }
                rows.values.push(value);
            }
        }
        let path = rows.new_path(String::new());
        rows.close_padded(path);
    }
    Ok(rows)
}
