package job

import "google.golang.org/protobuf/reflect/protoreflect"

// hasUnknownFields tells whether a spec came from a later build. Ignoring what it added would answer another question.
// Unlike protorange, this does not visit every number of an array.
func hasUnknownFields(m protoreflect.Message) bool {
	found := len(m.GetUnknown()) > 0
	for field, value := range m.Range {
		switch {
		case field.Message() == nil || field.IsMap() && field.MapValue().Message() == nil:
		case field.IsMap():
			for _, entry := range value.Map().Range {
				found = found || hasUnknownFields(entry.Message())
			}
		case field.IsList():
			for i := range value.List().Len() {
				found = found || hasUnknownFields(value.List().Get(i).Message())
			}
		default:
			found = found || hasUnknownFields(value.Message())
		}
	}
	return found
}
