package provider

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

// fileSources are the ways to give a gitops_file its text.
var fileSources = []string{"content", "template", "object", "documents"}

type fileModel struct {
	oneFileModel
	templateModel
	Content   types.String  `tfsdk:"content"`
	Template  types.String  `tfsdk:"template"`
	Object    types.Dynamic `tfsdk:"object"`
	Documents types.Dynamic `tfsdk:"documents"`

	CreateOnly types.Bool `tfsdk:"create_only"`
	Executable types.Bool `tfsdk:"executable"`
}

// fileKind is gitops_file. fileResource.apply, in lifecycle_apply.go, writes what its build method makes.
func fileKind() kind {
	attributes := map[string]schema.Attribute{
		"path":     requiredString("The file's path, relative to `generated_path`."),
		"content":  optionalString("The text, byte for byte."),
		"template": optionalString("A Go template with sprig's functions, rendered with `values`."),
		"object": schema.DynamicAttribute{
			Optional:            true,
			MarkdownDescription: "Any value, written as one JSON document for a `.json` path and as YAML otherwise.",
		},
		"documents": schema.DynamicAttribute{Optional: true, MarkdownDescription: "A list, each element written as one YAML document."},

		"create_only": createOnlyAttribute(),
		"executable": schema.BoolAttribute{
			Optional:            true,
			MarkdownDescription: "`true` gives the file mode 100755, and `false` 100644. Unset, an existing file keeps its mode, and a new one is not executable.",
		},
	}
	maps.Copy(attributes, templateAttributes())
	return kind{
		name:        "file",
		description: "One file in Git, from exactly one of " + choices(fileSources) + ".",
		attributes:  attributes,
		newModel:    func() model { return &fileModel{} },
	}
}

func (m *fileModel) createOnly() types.Bool  { return m.CreateOnly }
func (m *fileModel) executable() *types.Bool { return &m.Executable }

// sources are in the order of fileSources.
func (m *fileModel) sources() []attr.Value {
	return []attr.Value{m.Content, m.Template, m.Object, m.Documents}
}

func (m *fileModel) imported(texts map[string]string) { m.Content = types.StringValue(texts[""]) }

// check runs again when values are known, as an unknown may turn out null.
func (m *fileModel) check() diag.Diagnostics {
	set := slices.DeleteFunc(m.sources(), func(source attr.Value) bool { return !isSet(source) })
	if len(set) == 0 || len(slices.DeleteFunc(set, isOpaque)) > 1 {
		return failure("Invalid file source", "Set exactly one of "+choices(fileSources)+".")
	}
	return m.checkTemplate("template", m.Template)
}

func (m *fileModel) build(defaultsModel) (output, diag.Diagnostics) {
	path := text(m.Path)
	made := oneFile(path, render.Unknown)
	file := &made.files[0]
	source := slices.IndexFunc(m.sources(), isGiven)
	if !slices.ContainsFunc(m.sources(), isSet) {
		return made, ignoredSource()
	}
	if source < 0 {
		return made, nil
	}

	var value any
	var err error
	argument := fileSources[source]
	switch argument {
	case "content":
		file.text = text(m.Content)
	case "template":
		template, diags := m.templater()
		if diags.HasError() {
			return made, diags
		}
		made.values = template.values
		file.text, err = template.render(path, text(m.Template))
	case "object":
		file.unknown = isUnknown(path)
		if value, err = plain(m.Object, 0); err == nil {
			file.text, err = render.Object(path, value)
		}
	case "documents":
		if value, err = plain(m.Documents, 0); err == nil {
			file.text, err = encodeDocuments(path, value)
		}
	}
	if err != nil {
		return made, invalid(argument, err)
	}
	diags := m.checkSkipMarker(made)
	if (argument == "content" || argument == "template") && isKnown(m.sources()[source], m.Values, m.Delimiters) {
		diags.Append(m.checkSyntax(argument, path, file.text)...)
	}
	if holdsEncodedText(value, argument == "documents") {
		return made, invalid(argument, errors.New("it has a string that looks like YAML or JSON, which Git would get as one string, "+
			"not as a manifest; use `content`, or put yamldecode() around it"))
	}
	return made, diags
}

// holdsEncodedText finds the result of file() or yamlencode() in a document's place.
func holdsEncodedText(value any, isList bool) bool {
	if list, ok := value.([]any); ok && isList {
		return slices.ContainsFunc(list, func(document any) bool { return holdsEncodedText(document, false) })
	}
	text, _ := value.(string)
	return strings.ContainsAny(text, "\n{[")
}

func encodeDocuments(path string, value any) (string, error) {
	documents, ok := value.([]any)
	if !ok {
		return "", errors.New("it is not a list; put brackets around it, or use `object`")
	}
	return render.Documents(path, documents)
}
