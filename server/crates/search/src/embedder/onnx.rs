//! Writes an ONNX graph. The messages are the few parts of `onnx.proto` that it needs.

use std::io::{self, Write};

use prost::Message;

pub(super) const DATA_FILE: &str = "weights.bin";
/// The domain of ONNX Runtime's fused operators.
const FUSED: &str = "com.microsoft";
/// Tensors start on page boundaries, where they can be mapped.
const ALIGNMENT: usize = 4096;

#[derive(Clone, Copy)]
pub(super) enum Element {
    Float = 1,
    Int8 = 3,
    Int64 = 7,
}

/// Collects nodes, and streams tensors to the data file. Values are known by the names that it hands out.
pub(super) struct GraphWriter<W> {
    graph: Graph,
    data: W,
    written: usize,
    tensor_start: usize,
}

impl<W: Write> GraphWriter<W> {
    pub fn new(data: W) -> Self {
        Self { graph: Graph { name: "encoder".into(), ..Graph::default() }, data, written: 0, tensor_start: 0 }
    }

    pub fn input(&mut self, name: &str) -> String {
        self.graph.inputs.push(ValueInfo::new(name, Element::Int64));
        name.to_owned()
    }

    /// Adds to the tensor that [`Self::end_tensor`] will finish.
    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.written += bytes.len();
        self.data.write_all(bytes)
    }

    pub fn end_tensor(&mut self, element: Element, shape: &[usize]) -> io::Result<String> {
        let entry = |key: &str, value: String| Entry { key: key.to_owned(), value };
        let external_data = vec![
            entry("location", DATA_FILE.to_owned()),
            entry("offset", self.tensor_start.to_string()),
            entry("length", (self.written - self.tensor_start).to_string()),
        ];
        self.write(&[0; ALIGNMENT][..self.written.next_multiple_of(ALIGNMENT) - self.written])?;
        self.tensor_start = self.written;
        Ok(self.tensor(element, shape, Tensor { external_data, data_location: Some(1), ..Tensor::default() }))
    }

    pub fn floats(&mut self, values: &[f32], shape: &[usize]) -> io::Result<String> {
        self.write(&values.iter().flat_map(|value| value.to_le_bytes()).collect::<Vec<_>>())?;
        self.end_tensor(Element::Float, shape)
    }

    /// Kept in the graph itself, where shape inference can read it.
    pub fn integer(&mut self, value: i64) -> String {
        self.tensor(Element::Int64, &[1], Tensor { int64_data: vec![value], ..Tensor::default() })
    }

    pub fn node(&mut self, operator: &str, inputs: &[&str], attributes: &[Attribute]) -> String {
        let [output] = self.node_in("", operator, inputs, attributes);
        output
    }

    pub fn fused_node(&mut self, operator: &str, inputs: &[&str], attributes: &[Attribute]) -> String {
        let [output] = self.node_in(FUSED, operator, inputs, attributes);
        output
    }

    pub fn node_in<const OUTPUTS: usize>(
        &mut self,
        domain: &str,
        operator: &str,
        inputs: &[&str],
        attributes: &[Attribute],
    ) -> [String; OUTPUTS] {
        let outputs = std::array::from_fn(|number| format!("node{}.{number}", self.graph.nodes.len()));
        self.graph.nodes.push(Node {
            inputs: inputs.iter().map(|name| (*name).to_owned()).collect(),
            outputs: outputs.to_vec(),
            operator: operator.to_owned(),
            attributes: attributes.to_vec(),
            domain: domain.to_owned(),
        });
        outputs
    }

    /// Returns the bytes of the model file.
    pub fn finish(mut self, output: &str) -> Vec<u8> {
        self.graph.outputs.push(ValueInfo::new(output, Element::Float));
        let operator_sets =
            [("", 17), (FUSED, 1)].map(|(domain, version)| OperatorSet { domain: domain.into(), version });
        Model { ir_version: 8, graph: Some(self.graph), operator_sets: operator_sets.into() }.encode_to_vec()
    }

    fn tensor(&mut self, element: Element, shape: &[usize], contents: Tensor) -> String {
        let name = format!("tensor{}", self.graph.initializers.len());
        let dims = shape.iter().map(|size| *size as i64).collect();
        self.graph.initializers.push(Tensor { name: name.clone(), dims, data_type: element as i32, ..contents });
        name
    }
}

#[derive(Message)]
struct Model {
    #[prost(int64, tag = 1)]
    ir_version: i64,
    #[prost(message, optional, tag = 7)]
    graph: Option<Graph>,
    #[prost(message, repeated, tag = 8)]
    operator_sets: Vec<OperatorSet>,
}

#[derive(Message)]
struct OperatorSet {
    #[prost(string, tag = 1)]
    domain: String,
    #[prost(int64, tag = 2)]
    version: i64,
}

#[derive(Message)]
struct Graph {
    #[prost(message, repeated, tag = 1)]
    nodes: Vec<Node>,
    #[prost(string, tag = 2)]
    name: String,
    #[prost(message, repeated, tag = 5)]
    initializers: Vec<Tensor>,
    #[prost(message, repeated, tag = 11)]
    inputs: Vec<ValueInfo>,
    #[prost(message, repeated, tag = 12)]
    outputs: Vec<ValueInfo>,
}

#[derive(Message)]
struct Node {
    #[prost(string, repeated, tag = 1)]
    inputs: Vec<String>,
    #[prost(string, repeated, tag = 2)]
    outputs: Vec<String>,
    #[prost(string, tag = 4)]
    operator: String,
    #[prost(message, repeated, tag = 5)]
    attributes: Vec<Attribute>,
    #[prost(string, tag = 7)]
    domain: String,
}

#[derive(Clone, Message)]
pub(super) struct Attribute {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(float, optional, tag = 2)]
    f: Option<f32>,
    #[prost(int64, optional, tag = 3)]
    i: Option<i64>,
    #[prost(int32, tag = 20)]
    kind: i32,
}

impl Attribute {
    pub fn float(name: &str, value: f32) -> Self {
        Self { name: name.to_owned(), f: Some(value), i: None, kind: 1 }
    }

    pub fn integer(name: &str, value: i64) -> Self {
        Self { name: name.to_owned(), f: None, i: Some(value), kind: 2 }
    }
}

#[derive(Message)]
struct Tensor {
    #[prost(int64, repeated, tag = 1)]
    dims: Vec<i64>,
    #[prost(int32, tag = 2)]
    data_type: i32,
    #[prost(int64, repeated, tag = 7)]
    int64_data: Vec<i64>,
    #[prost(string, tag = 8)]
    name: String,
    #[prost(message, repeated, tag = 13)]
    external_data: Vec<Entry>,
    #[prost(int32, optional, tag = 14)]
    data_location: Option<i32>,
}

#[derive(Message)]
struct Entry {
    #[prost(string, tag = 1)]
    key: String,
    #[prost(string, tag = 2)]
    value: String,
}

#[derive(Message)]
struct ValueInfo {
    #[prost(string, tag = 1)]
    name: String,
    #[prost(message, optional, tag = 2)]
    value_type: Option<ValueType>,
}

impl ValueInfo {
    fn new(name: &str, element: Element) -> Self {
        let tensor = Some(TensorType { element: element as i32 });
        Self { name: name.to_owned(), value_type: Some(ValueType { tensor }) }
    }
}

#[derive(Message)]
struct ValueType {
    #[prost(message, optional, tag = 1)]
    tensor: Option<TensorType>,
}

#[derive(Message)]
struct TensorType {
    #[prost(int32, tag = 1)]
    element: i32,
}
