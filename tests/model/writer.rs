//! Writes `.tflite` files. Field numbers are those of the schema.

use flatbuffers::{FlatBufferBuilder, UnionWIPOffset, WIPOffset, field_index_to_field_offset};

pub const FLOAT32: u8 = 0;
pub const FLOAT16: u8 = 1;
pub const INT32: u8 = 2;
pub const UINT8: u8 = 3;
pub const INT64: u8 = 4;
pub const BOOL: u8 = 6;
pub const INT16: u8 = 7;
pub const INT8: u8 = 9;
pub const RESOURCE: u8 = 13;

/// A value in a table.
#[derive(Clone, Debug)]
pub enum Field {
    Byte(u8),
    Int(i32),
    Long(u64),
    Float(f32),
    Text(String),
    Bytes(Vec<u8>),
    Ints(Vec<i32>),
    Longs(Vec<i64>),
    Floats(Vec<f32>),
    Table(Fields),
    Tables(Vec<Fields>),
}

pub type Fields = Vec<(u16, Field)>;

#[derive(Clone, Debug, Default)]
pub struct FileTensor {
    pub name: String,
    pub shape: Vec<i32>,
    pub element: u8,
    pub data: Vec<u8>,
    pub scales: Vec<f32>,
    pub zero_point: i64,
    pub scales_axis: i32,
    pub sparsity: Option<Fields>,
    pub open_axes: Vec<usize>,
}

#[derive(Clone, Debug, Default)]
pub struct Operator {
    pub code: i32,
    pub custom_name: Option<&'static str>,
    pub inputs: Vec<i32>,
    pub outputs: Vec<i32>,
    /// Their kind, and their fields.
    pub options: Option<(u8, Fields)>,
    pub custom_options: Vec<u8>,
}

#[derive(Clone, Debug, Default)]
pub struct File {
    pub tensors: Vec<FileTensor>,
    pub operators: Vec<Operator>,
    pub inputs: Vec<i32>,
    pub outputs: Vec<i32>,
    /// Operator codes are written in the byte alone, as early converters did.
    pub old_codes: bool,
    /// Constants follow the tables, as in models too large for them.
    pub data_at_end: bool,
    /// Those after the first.
    pub subgraphs: Vec<File>,
    /// The fields of the root of its metadata.
    pub metadata: Option<Fields>,
}

impl File {
    pub fn bytes(&self) -> Vec<u8> {
        let mut bytes = self.tables(0);
        if self.data_at_end {
            bytes = self.tables(bytes.len().next_multiple_of(16));
            for tensor in self.tensors.iter().filter(|tensor| !tensor.data.is_empty()) {
                bytes.resize(bytes.len().next_multiple_of(16), 0);
                bytes.extend(&tensor.data);
            }
        }
        bytes
    }

    fn tables(&self, mut data_offset: usize) -> Vec<u8> {
        use Field::*;
        let code = |operator: &Operator| {
            let mut fields = vec![(0, Byte(operator.code.min(127) as u8))];
            fields.extend((!self.old_codes).then_some((3, Int(operator.code))));
            fields.extend(operator.custom_name.map(|name| (1, Text(name.into()))));
            fields
        };
        let graphs = || std::iter::once(self).chain(&self.subgraphs);
        let operator = |(index, operator): (usize, &Operator)| {
            let mut fields =
                vec![(0, Int(index as i32)), (1, Ints(operator.inputs.clone())), (2, Ints(operator.outputs.clone()))];
            if let Some((kind, options)) = &operator.options {
                fields.extend([(3, Byte(*kind)), (4, Table(options.clone()))]);
            }
            fields.extend((!operator.custom_options.is_empty()).then(|| (5, Bytes(operator.custom_options.clone()))));
            fields
        };
        let tensor = |(index, tensor): (usize, &FileTensor)| {
            let (shape, name) = (Ints(tensor.shape.clone()), Text(tensor.name.clone()));
            let mut fields = vec![(0, shape), (1, Byte(tensor.element)), (2, Int(index as i32 + 1)), (3, name)];
            if !tensor.scales.is_empty() {
                let zero_points = Longs(vec![tensor.zero_point; tensor.scales.len()]);
                let scales = vec![(2, Floats(tensor.scales.clone())), (3, zero_points), (6, Int(tensor.scales_axis))];
                fields.push((4, Table(scales)));
            }
            let side = |(axis, &side): (usize, &i32)| if tensor.open_axes.contains(&axis) { -1 } else { side };
            fields.extend(
                (!tensor.open_axes.is_empty()).then(|| (7, Ints(tensor.shape.iter().enumerate().map(side).collect()))),
            );
            fields.extend(tensor.sparsity.clone().map(|sparsity| (6, Table(sparsity))));
            fields
        };
        let buffer = |tensor: &FileTensor| match tensor.data.len() {
            0 => Vec::new(),
            len if self.data_at_end => {
                data_offset += len.next_multiple_of(16);
                vec![(1, Long((data_offset - len.next_multiple_of(16)) as u64)), (2, Long(len as u64))]
            }
            _ => vec![(0, Bytes(tensor.data.clone()))],
        };
        let (mut tensors, mut operators) = (0.., 0..);
        let subgraph = |graph: &Self| {
            vec![
                (0, Tables(graph.tensors.iter().map(|own| tensor((tensors.next().unwrap(), own))).collect())),
                (1, Ints(graph.inputs.clone())),
                (2, Ints(graph.outputs.clone())),
                (3, Tables(graph.operators.iter().map(|own| operator((operators.next().unwrap(), own))).collect())),
            ]
        };
        let mut buffers =
            Vec::from_iter([Vec::new()].into_iter().chain(graphs().flat_map(|graph| &graph.tensors).map(buffer)));
        let entry = vec![(0, Text("TFLITE_METADATA".into())), (1, Int(buffers.len() as i32))];
        buffers.extend(self.metadata.iter().map(|fields| vec![(0, Bytes(finished(fields, "M001")))]));
        let mut model = vec![
            (0, Int(3)),
            (1, Tables(graphs().flat_map(|graph| &graph.operators).map(code).collect())),
            (2, Tables(graphs().map(subgraph).collect())),
            (4, Tables(buffers)),
        ];
        model.extend(self.metadata.is_some().then_some((6, Tables(vec![entry]))));
        finished(&model, "TFL3")
    }

    /// A tensor whose bytes, if it has any, are its values. Gives its index.
    pub fn tensor(&mut self, name: &str, element: u8, shape: &[i32], data: &[u8]) -> i32 {
        self.tensors.push(FileTensor {
            name: name.into(),
            shape: shape.into(),
            element,
            data: data.into(),
            ..FileTensor::default()
        });
        self.tensors.len() as i32 - 1
    }

    pub fn input(&mut self, name: &str, element: u8, shape: &[i32]) -> i32 {
        let input = self.tensor(name, element, shape, &[]);
        self.inputs.push(input);
        input
    }

    /// Gives its one result, which has this name and type.
    pub fn apply(&mut self, code: i32, inputs: &[i32], name: &str, element: u8) -> i32 {
        let result = self.tensor(name, element, &[], &[]);
        self.effect(code, inputs).outputs.push(result);
        result
    }

    /// An operator with no result.
    pub fn effect(&mut self, code: i32, inputs: &[i32]) -> &mut Operator {
        self.operators.push(Operator { code, inputs: inputs.into(), ..Operator::default() });
        self.last()
    }

    pub fn last(&mut self) -> &mut Operator {
        self.operators.last_mut().unwrap()
    }
}

fn finished(root: &Fields, mark: &str) -> Vec<u8> {
    let mut builder = FlatBufferBuilder::new();
    let root = table(&mut builder, root);
    builder.finish(root, Some(mark));
    builder.finished_data().to_vec()
}

fn table(builder: &mut FlatBufferBuilder, fields: &Fields) -> WIPOffset<UnionWIPOffset> {
    // What a table points to must be written before it.
    let mut write_apart = |field: &Field| match field {
        Field::Text(text) => Some(builder.create_string(text).as_union_value()),
        Field::Bytes(values) => Some(builder.create_vector(values).as_union_value()),
        Field::Ints(values) => Some(builder.create_vector(values).as_union_value()),
        Field::Longs(values) => Some(builder.create_vector(values).as_union_value()),
        Field::Floats(values) => Some(builder.create_vector(values).as_union_value()),
        Field::Table(fields) => Some(table(builder, fields)),
        Field::Tables(tables) => {
            let offsets: Vec<_> = tables.iter().map(|fields| table(builder, fields)).collect();
            Some(builder.create_vector(&offsets).as_union_value())
        }
        _ => None,
    };
    let offsets: Vec<_> = fields.iter().map(|(_, field)| write_apart(field)).collect();
    let start = builder.start_table();
    for ((index, field), offset) in fields.iter().zip(offsets) {
        let slot = field_index_to_field_offset(*index);
        match *field {
            Field::Byte(value) => builder.push_slot_always(slot, value),
            Field::Int(value) => builder.push_slot_always(slot, value),
            Field::Long(value) => builder.push_slot_always(slot, value),
            Field::Float(value) => builder.push_slot_always(slot, value),
            _ => builder.push_slot_always(slot, offset.unwrap()),
        }
    }
    builder.end_table(start).as_union_value()
}
