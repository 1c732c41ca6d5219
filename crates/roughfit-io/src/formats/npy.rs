//! NumPy's `.npy` files.

use std::io::{BufReader, Read};

use npyz::{AutoSerialize, DType, Deserialize, NpyFile, Order, TypeChar};
use roughfit_compute::zeroed;

use super::array::Array;
use crate::error::{Error, damaged};
use crate::source::Source;

/// An array, and whether it was stored as true and false.
pub(crate) struct Stored {
    pub array: Array<'static>,
    pub is_boolean: bool,
}

pub(crate) fn read(source: &Source) -> Result<Stored, Error> {
    let npy = NpyFile::new(BufReader::new(source.bytes()?)).map_err(damaged(".npy"))?;
    let size: f64 = npy.shape().iter().map(|&length| length.max(1) as f64).product();
    if size > source.len()? as f64 {
        return Err(damaged(".npy")("it is shorter than its header says"));
    }
    let shape: Vec<usize> = npy.shape().iter().map(|&length| length as usize).collect();
    let is_column_major = npy.order() == Order::Fortran;
    let dtype = npy.dtype();
    let not_real =
        || damaged(".npy")(format!("its type, {}, is not one of real numbers", dtype.descr()));
    let DType::Plain(plain) = &dtype else { return Err(not_real()) };

    let values = match (plain.type_char(), plain.size_field()) {
        _ if dtype == f64::default_dtype() => {
            let mut values = zeroed(&shape).map_err(roughfit_path::Error::from)?;
            npy.into_inner()
                .read_exact(bytemuck::cast_slice_mut(&mut values))
                .map_err(damaged(".npy"))?;
            values
        }
        (TypeChar::Float, 8) => converted::<f64>(npy, f64::from)?,
        (TypeChar::Float, 4) => converted::<f32>(npy, f64::from)?,
        (TypeChar::Float, 2) => converted::<npyz::half::f16>(npy, f64::from)?,
        (TypeChar::Bool, _) => converted::<bool>(npy, f64::from)?,
        (TypeChar::Int, 8) => converted::<i64>(npy, |value| value as f64)?,
        (TypeChar::Int, 4) => converted::<i32>(npy, f64::from)?,
        (TypeChar::Int, 2) => converted::<i16>(npy, f64::from)?,
        (TypeChar::Int, 1) => converted::<i8>(npy, f64::from)?,
        (TypeChar::Uint, 8) => converted::<u64>(npy, |value| value as f64)?,
        (TypeChar::Uint, 4) => converted::<u32>(npy, f64::from)?,
        (TypeChar::Uint, 2) => converted::<u16>(npy, f64::from)?,
        (TypeChar::Uint, 1) => converted::<u8>(npy, f64::from)?,
        _ => return Err(not_real()),
    };
    let array = Array { values: values.into(), shape, is_column_major };
    Ok(Stored { array, is_boolean: plain.type_char() == TypeChar::Bool })
}

fn converted<T: Deserialize>(
    npy: NpyFile<impl Read>,
    convert: impl Fn(T) -> f64,
) -> Result<Vec<f64>, Error> {
    let stored = npy.data::<T>().map_err(damaged(".npy"))?;
    stored.map(|value| value.map(&convert)).collect::<Result<_, _>>().map_err(damaged(".npy"))
}
