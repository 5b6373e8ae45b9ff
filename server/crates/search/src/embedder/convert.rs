//! Makes an ONNX graph of fused 8-bit operators from a BERT model's safetensors.
//!
//! The graph takes one text with no padding, so it ignores the attention mask.

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::onnx::{Attribute, DATA_FILE, Element, GraphWriter};
use super::weights::Weights;
use super::write_once;
use crate::Result;

/// Seven bits: AVX2 adds pairs of products in 16 bits, which eight would saturate.
const MATRIX_RANGE: f32 = 63.0;
const WORD_RANGE: f32 = 127.0;

#[derive(Deserialize)]
pub(super) struct Bert {
    hidden_size: usize,
    num_attention_heads: i64,
    num_hidden_layers: usize,
    layer_norm_eps: f32,
}

impl Bert {
    /// `None` for an architecture that this module can't build.
    pub fn from_config(config: Value) -> Option<Self> {
        let is_plain = config["model_type"] == "bert"
            && config["hidden_act"] == "gelu"
            && config["position_embedding_type"].as_str().is_none_or(|kind| kind == "absolute");
        serde_json::from_value(config).ok().filter(|bert: &Self| is_plain && bert.hidden_size > 0)
    }
}

/// Returns the graph's file in `folder`, making it unless it is there.
pub(super) fn to_onnx(bert: &Bert, safetensors: &Path, folder: &Path) -> Result<PathBuf> {
    let (graph_file, data_file) = (folder.join("model.onnx"), folder.join(DATA_FILE));
    let convert = |data: &mut dyn Write| {
        Converter { bert, weights: Weights::open(safetensors)?, graph: GraphWriter::new(data) }.encoder()
    };
    let mut graph = None;
    write_once(&data_file, |file| convert(file).map(|bytes| graph = Some(bytes)))?;
    // The conversion is repeatable, so a graph that went missing is made again for the weights that are there.
    write_once(&graph_file, |file| Ok(file.write_all(&graph.map_or_else(|| convert(&mut io::sink()), Ok)?)?))?;
    Ok(graph_file)
}

struct Converter<'a> {
    bert: &'a Bert,
    weights: Weights,
    graph: GraphWriter<&'a mut dyn Write>,
}

/// The names of a linear layer's tensors in the graph.
struct Linear {
    matrix: String,
    scales: String,
    bias: String,
}

impl Converter<'_> {
    fn encoder(mut self) -> Result<Vec<u8>> {
        let ids = self.graph.input("input_ids");
        self.graph.input("attention_mask");
        let words = self.words(&ids)?;
        let positions = self.positions(&ids)?;
        let mut hidden = self.add_and_normalise(&words, &positions, "embeddings.LayerNorm")?;
        for layer in 0..self.bert.num_hidden_layers {
            hidden = self.layer(&hidden, &format!("encoder.layer.{layer}"))?;
        }
        Ok(self.graph.finish(&hidden))
    }

    fn words(&mut self, ids: &str) -> Result<String> {
        let (mut scales, mut bytes) = (Vec::new(), Vec::new());
        let width = self.weights.rows("embeddings.word_embeddings.weight", |row| {
            bytes.clear();
            scales.push(quantise(row, WORD_RANGE, &mut bytes));
            Ok(self.graph.write(&bytes)?)
        })?;
        let table = self.graph.end_tensor(Element::Int8, &[scales.len(), width])?;
        let scales = self.graph.floats(&scales, &[scales.len(), 1])?;
        let rows = self.graph.node("Gather", &[&table, ids], &[]);
        let rows = self.graph.node("Cast", &[&rows], &[Attribute::integer("to", Element::Float as i64)]);
        let scales = self.graph.node("Gather", &[&scales, ids], &[]);
        Ok(self.graph.node("Mul", &[&rows, &scales], &[]))
    }

    /// Every token is of the first type, so that type's vector is added to each position's beforehand.
    fn positions(&mut self, ids: &str) -> Result<String> {
        let width = self.bert.hidden_size;
        let mut table = self.weights.values(&["embeddings.position_embeddings.weight".into()])?;
        let types = self.weights.values(&["embeddings.token_type_embeddings.weight".into()])?;
        table.iter_mut().zip(types.iter().take(width).cycle()).for_each(|(value, of_type)| *value += of_type);
        let table = self.graph.floats(&table, &[1, table.len() / width, width])?;
        let (start, axis) = (self.graph.integer(0), self.graph.integer(1));
        let length = self.graph.node("Shape", &[ids], &[Attribute::integer("start", 1)]);
        Ok(self.graph.node("Slice", &[&table, &start, &length, &axis], &[]))
    }

    fn layer(&mut self, input: &str, name: &str) -> Result<String> {
        let projections =
            self.linear(&["query", "key", "value"].map(|part| format!("{name}.attention.self.{part}")))?;
        let [bytes, scale, zero] = self.graph.node_in("", "DynamicQuantizeLinear", &[input], &[]);
        let attention = self.graph.fused_node(
            "QAttention",
            &[&bytes, &projections.matrix, &projections.bias, &scale, &projections.scales, "", &zero],
            &[Attribute::integer("num_heads", self.bert.num_attention_heads)],
        );
        let attention = self.dense(&attention, format!("{name}.attention.output.dense"))?;
        let attended = self.add_and_normalise(&attention, input, &format!("{name}.attention.output.LayerNorm"))?;

        let wide = self.dense(&attended, format!("{name}.intermediate.dense"))?;
        let wide = self.graph.fused_node("Gelu", &[&wide], &[]);
        let output = self.dense(&wide, format!("{name}.output.dense"))?;
        self.add_and_normalise(&output, &attended, &format!("{name}.output.LayerNorm"))
    }

    fn dense(&mut self, input: &str, name: String) -> Result<String> {
        let Linear { matrix, scales, bias } = self.linear(&[name])?;
        Ok(self.graph.fused_node("DynamicQuantizeMatMul", &[input, &matrix, &scales, "", &bias], &[]))
    }

    /// Joins the named layers side by side, with a scale for each output.
    fn linear(&mut self, names: &[String]) -> Result<Linear> {
        let (mut scales, mut by_output, mut inputs) = (Vec::new(), Vec::new(), 0);
        for name in names {
            inputs = self.weights.rows(&format!("{name}.weight"), |row| {
                scales.push(quantise(row, MATRIX_RANGE, &mut by_output));
                Ok(())
            })?;
        }
        for input in 0..inputs {
            self.graph.write(&by_output.iter().skip(input).step_by(inputs).copied().collect::<Vec<_>>())?;
        }
        let matrix = self.graph.end_tensor(Element::Int8, &[inputs, scales.len()])?;
        let bias = self.vector(&names.iter().map(|name| format!("{name}.bias")).collect::<Vec<_>>())?;
        Ok(Linear { matrix, scales: self.graph.floats(&scales, &[scales.len()])?, bias })
    }

    fn add_and_normalise(&mut self, input: &str, skip: &str, name: &str) -> Result<String> {
        let (gain, bias) = (self.vector(&[format!("{name}.weight")])?, self.vector(&[format!("{name}.bias")])?);
        let epsilon = Attribute::float("epsilon", self.bert.layer_norm_eps);
        Ok(self.graph.fused_node("SkipLayerNormalization", &[input, skip, &gain, &bias], &[epsilon]))
    }

    fn vector(&mut self, names: &[String]) -> Result<String> {
        let values = self.weights.values(names)?;
        Ok(self.graph.floats(&values, &[values.len()])?)
    }
}

/// Appends the row as signed bytes within `range` of zero, and returns the scale that restores it.
fn quantise(row: &[f32], range: f32, bytes: &mut Vec<u8>) -> f32 {
    let scale = row.iter().fold(f32::EPSILON, |largest, value| value.abs().max(largest)) / range;
    bytes.extend(row.iter().map(|value| ((value / scale).round() as i8).cast_unsigned()));
    scale
}
