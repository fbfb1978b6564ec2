package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"iter"
	"math"
	"slices"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	pb "github.com/mehler-mc/mehler/proto/mehler/v1"
)

// Content is some bytes that need not be in memory all at once.
type Content struct {
	Size int
	// Parts may reuse its buffer.
	Parts iter.Seq[[]byte]
}

// Whole is content that is in memory.
func Whole(data []byte) Content { return Content{len(data), slices.Values([][]byte{data})} }

// Bytes joins the parts.
func (c Content) Bytes() []byte {
	data := make([]byte, 0, c.Size)
	for part := range c.Parts {
		data = append(data, part...)
	}
	return data
}

// Hash is the SHA-256 of the bytes.
func (c Content) Hash() Hash {
	sum := sha256.New()
	for part := range c.Parts {
		sum.Write(part)
	}
	return Hash(sum.Sum(nil))
}

// Encode gives equal messages equal bytes.
func Encode(m proto.Message) []byte {
	data, err := proto.MarshalOptions{Deterministic: true}.Marshal(m)
	if err != nil {
		panic("store: " + err.Error())
	}
	return data
}

// Snapshot is a message as it is now.
func Snapshot(m proto.Message) Content { return Whole(Encode(m)) }

// Encoding has the bytes of Encode, but never copies a whole matrix, table or plan. The message must not change afterwards.
func Encoding(m proto.Message) Content {
	return Content{proto.Size(m), func(yield func([]byte) bool) { encodeParts(m, yield) }}
}

const partBytes = 256 << 10

func encodeParts(m proto.Message, yield func([]byte) bool) bool {
	if proto.Size(m) <= partBytes {
		return yield(Encode(m))
	}
	for _, field := range inWireOrder(m.ProtoReflect()) {
		if !encodeField(m, field, yield) {
			return false
		}
	}
	return yield(m.ProtoReflect().GetUnknown())
}

// inWireOrder lists the fields that are set as the library writes them: by number, with the oneofs last.
func inWireOrder(m protoreflect.Message) (fields []protoreflect.FieldDescriptor) {
	for field := range m.Range {
		fields = append(fields, field)
	}
	group := func(field protoreflect.FieldDescriptor) int {
		if oneof := field.ContainingOneof(); oneof != nil && !oneof.IsSynthetic() {
			return oneof.Index()
		}
		return -1
	}
	slices.SortFunc(fields, func(a, b protoreflect.FieldDescriptor) int {
		return cmp.Or(group(a)-group(b), cmp.Compare(a.Number(), b.Number()))
	})
	return fields
}

func encodeField(m proto.Message, field protoreflect.FieldDescriptor, yield func([]byte) bool) bool {
	header := func(size int) bool {
		return yield(protowire.AppendVarint(protowire.AppendTag(nil, field.Number(), protowire.BytesType), uint64(size)))
	}
	value, single := m.ProtoReflect().Get(field), field.Cardinality() != protoreflect.Repeated
	switch matrix, isMatrix := m.(*pb.Matrix); {
	case isMatrix && !single:
		return header(8*len(matrix.Values)) && encodeNumbers(matrix.Values, yield)
	case single && field.Kind() == protoreflect.BytesKind:
		return header(len(value.Bytes())) && yield(value.Bytes())
	case single && field.Kind() == protoreflect.StringKind:
		return header(len(value.String())) && encodeText(value.String(), yield)
	case single && field.Kind() == protoreflect.MessageKind:
		return header(proto.Size(value.Message().Interface())) && encodeParts(value.Message().Interface(), yield)
	}
	alone := m.ProtoReflect().New()
	alone.Set(field, value)
	return yield(Encode(alone.Interface()))
}

func encodeText(text string, yield func([]byte) bool) bool {
	for buffer := make([]byte, min(partBytes, len(text))); text != ""; {
		size := copy(buffer, text)
		if text = text[size:]; !yield(buffer[:size]) {
			return false
		}
	}
	return true
}

func encodeNumbers(numbers []float64, yield func([]byte) bool) bool {
	buffer := make([]byte, partBytes)
	for part := range slices.Chunk(numbers, partBytes/8) {
		for i, x := range part {
			binary.LittleEndian.PutUint64(buffer[8*i:], math.Float64bits(x))
		}
		if !yield(buffer[:8*len(part)]) {
			return false
		}
	}
	return true
}
