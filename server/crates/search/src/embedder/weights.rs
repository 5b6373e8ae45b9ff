//! Reads a safetensors file a row at a time, since one tensor can be larger than the server's memory allowance.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::Path;

use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::{Error, Result};

pub(super) struct Weights {
    file: BufReader<File>,
    metadata: Metadata,
    data_start: u64,
}

impl Weights {
    pub fn open(path: &Path) -> Result<Self> {
        let mut file = BufReader::with_capacity(1 << 16, File::open(path)?);
        let mut header_length = [0; 8];
        file.read_exact(&mut header_length)?;
        let header_length = u64::from_le_bytes(header_length);
        let metadata = serde_json::from_reader((&mut file).take(header_length))
            .map_err(|error| Error::model(format!("{} is damaged: {error}", path.display())))?;
        Ok(Self { file, metadata, data_start: header_length.saturating_add(8) })
    }

    /// Calls `visit` with each run of the tensor's last dimension, and returns that dimension's size.
    pub fn rows(&mut self, name: &str, visit: impl FnMut(&[f32]) -> Result<()>) -> Result<usize> {
        self.some_rows(name, 0..usize::MAX, visit)
    }

    /// Empty if the tensor has no such row.
    pub fn row(&mut self, name: &str, number: usize) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        self.some_rows(name, number..number + 1, |row| {
            values.extend_from_slice(row);
            Ok(())
        })?;
        Ok(values)
    }

    fn some_rows(
        &mut self,
        name: &str,
        rows: Range<usize>,
        mut visit: impl FnMut(&[f32]) -> Result<()>,
    ) -> Result<usize> {
        let tensor = self.metadata.info(name).or_else(|| self.metadata.info(&format!("bert.{name}")));
        let tensor = tensor.ok_or_else(|| Error::model(format!("its weights lack {name}")))?;
        let (&width, outer) = tensor.shape.split_last().ok_or_else(|| Error::model(format!("{name} has no shape")))?;
        let mut bytes = vec![0; width * tensor.dtype.bitsize() / 8];
        self.file.seek(SeekFrom::Start(self.data_start + (tensor.data_offsets.0 + rows.start * bytes.len()) as u64))?;
        let mut row = Vec::with_capacity(width);
        for _ in rows.start..rows.end.min(outer.iter().product()) {
            self.file.read_exact(&mut bytes)?;
            row.clear();
            match tensor.dtype {
                Dtype::F32 => row.extend(bytes.as_chunks().0.iter().map(|it| f32::from_le_bytes(*it))),
                Dtype::F16 => row.extend(bytes.as_chunks().0.iter().map(|it| half::f16::from_le_bytes(*it).to_f32())),
                Dtype::BF16 => row.extend(bytes.as_chunks().0.iter().map(|it| half::bf16::from_le_bytes(*it).to_f32())),
                other => return Err(Error::model(format!("its weights are of type {other:?}"))),
            }
            visit(&row)?;
        }
        Ok(width)
    }

    /// The tensors' values, one after another.
    pub fn values(&mut self, names: &[String]) -> Result<Vec<f32>> {
        let mut values = Vec::new();
        for name in names {
            self.rows(name, |row| {
                values.extend_from_slice(row);
                Ok(())
            })?;
        }
        Ok(values)
    }
}
