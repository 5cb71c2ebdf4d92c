//! The fields of the tables in a `.tflite` file, by the names and numbers of its schema. Those that are never read are left out.

/// A module for each table. The options of an operator also have their `KIND`, which is their code in the union of all options.
macro_rules! tables {
    ($($(#[$doc:meta])* $table:ident $(= $kind:literal)? { $($field:ident = $number:literal),* })*) => {$(
        $(#[$doc])*
        pub(in crate::model) mod $table {
            $(pub const KIND: Option<u8> = Some($kind);)?
            $(pub const $field: u16 = $number;)*
        }
    )*};
}

tables! {
    model { VERSION = 0, OPERATOR_CODES = 1, SUBGRAPHS = 2, BUFFERS = 4, METADATA = 6 }
    subgraph { TENSORS = 0, INPUTS = 1, OUTPUTS = 2, OPERATORS = 3 }
    operator_code { DEPRECATED_BUILTIN_CODE = 0, CUSTOM_CODE = 1, BUILTIN_CODE = 3 }
    operator { OPCODE_INDEX = 0, INPUTS = 1, OUTPUTS = 2, OPTIONS_TYPE = 3, OPTIONS = 4, CUSTOM_OPTIONS = 5 }
    tensor {
        SHAPE = 0, TYPE = 1, BUFFER = 2, NAME = 3, QUANTIZATION = 4, SPARSITY = 6, SHAPE_SIGNATURE = 7, EXTERNAL_BUFFER = 10
    }
    buffer { DATA = 0, OFFSET = 1, SIZE = 2 }
    quantization { SCALE = 2, ZERO_POINT = 3, DETAILS_TYPE = 4, QUANTIZED_DIMENSION = 6 }
    sparsity { TRAVERSAL_ORDER = 0, BLOCK_MAP = 1, DIM_METADATA = 2 }
    dimension { FORMAT = 0, DENSE_SIZE = 1, SEGMENTS_TYPE = 2, SEGMENTS = 3, INDICES_TYPE = 4, INDICES = 5 }
    index_vector { VALUES = 0 }
    metadata { NAME = 0, BUFFER = 1 }
}

// The options of operators.
tables! {
    /// How those of every convolution and pooling start.
    window { PADDING = 0, STRIDE_W = 1, STRIDE_H = 2 }
    conv_2d = 1 { FUSED_ACTIVATION = 3, DILATION_W = 4, DILATION_H = 5 }
    depthwise_conv_2d = 2 { FUSED_ACTIVATION = 4, DILATION_W = 5, DILATION_H = 6 }
    pool_2d = 5 { FILTER_WIDTH = 3, FILTER_HEIGHT = 4, FUSED_ACTIVATION = 5 }
    transpose_conv = 49 { FUSED_ACTIVATION = 3 }
    fully_connected = 8 { FUSED_ACTIVATION = 0, WEIGHTS_FORMAT = 1, KEEP_NUM_DIMS = 2 }
    batch_matmul = 101 { ADJ_X = 0, ADJ_Y = 1 }
    lstm = 71 { FUSED_ACTIVATION = 0, CELL_CLIP = 1, PROJ_CLIP = 2, TIME_MAJOR = 3, DIAGONAL_RECURRENT_TENSORS = 5 }
    resize_bilinear = 15 { ALIGN_CORNERS = 2, HALF_PIXEL_CENTERS = 3 }
    resize_nearest = 74 { ALIGN_CORNERS = 0, HALF_PIXEL_CENTERS = 1 }

    /// How those of the next four start.
    arithmetic { FUSED_ACTIVATION = 0 }
    add = 11 {}
    sub = 28 {}
    mul = 21 {}
    div = 29 {}
    gelu = 116 { APPROXIMATE = 0 }
    leaky_relu = 75 { ALPHA = 0 }
    softmax = 9 { BETA = 0 }
    reducer = 27 { KEEP_DIMS = 0 }

    concatenation = 10 { AXIS = 0, FUSED_ACTIVATION = 1 }
    depth_to_space = 94 { BLOCK_SIZE = 0 }
    space_to_depth = 19 { BLOCK_SIZE = 0 }
    mirror_pad = 77 { MODE = 0 }
    pack = 59 { AXIS = 1 }
    unpack = 64 { AXIS = 1 }
    reshape = 17 { NEW_SHAPE = 0 }
    squeeze = 30 { SQUEEZE_DIMS = 0 }
    gather = 23 { AXIS = 0, BATCH_DIMS = 1 }
    /// Each mask has a bit for each entry of the three lists.
    strided_slice = 32 { BEGIN_MASK = 0, END_MASK = 1, ELLIPSIS_MASK = 2, NEW_AXIS_MASK = 3, SHRINK_AXIS_MASK = 4, OFFSET = 5 }

    branch = 92 { THEN_SUBGRAPH = 0, ELSE_SUBGRAPH = 1 }
    call_once = 103 { INIT_SUBGRAPH = 0 }
    var_handle = 111 { CONTAINER = 0, SHARED_NAME = 1 }
}

// The metadata, which is a FlatBuffer of its own inside the model's.
tables! {
    model_metadata { SUBGRAPH_METADATA = 3 }
    subgraph_metadata { INPUT_TENSORS = 2, OUTPUT_TENSORS = 3 }
    tensor_metadata { DESCRIPTION = 1, PROCESS_UNITS = 4, ASSOCIATED_FILES = 6 }
    process_unit { OPTIONS_TYPE = 0, OPTIONS = 1 }
    normalization = 1 { MEAN = 0, STD = 1 }
    associated_file { NAME = 0, TYPE = 2 }
}

/// The values of enumerations.
pub(super) mod values {
    pub const PADDING_SAME: u8 = 0;
    pub const PADDING_VALID: u8 = 1;

    pub const ACTIVATION_NONE: u8 = 0;
    pub const ACTIVATION_RELU: u8 = 1;
    pub const ACTIVATION_RELU_N1_TO_1: u8 = 2;
    pub const ACTIVATION_RELU6: u8 = 3;
    pub const ACTIVATION_TANH: u8 = 4;

    pub const INDICES_OF_INT32: u8 = 1;
    pub const INDICES_OF_UINT16: u8 = 2;
    pub const INDICES_OF_UINT8: u8 = 3;

    pub const FILE_OF_AXIS_LABELS: u8 = 2;
    pub const FILE_OF_VALUE_LABELS: u8 = 3;
}
