package provider

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types"

	"github.com/commitbridge/terraform-provider-gitops/internal/edit"
	"github.com/commitbridge/terraform-provider-gitops/internal/render"
)

const templateSuffix = ".tmpl"

type filesModel struct {
	manyFilesModel
	templateModel
	Files       types.Dynamic `tfsdk:"files"`
	TemplateDir types.String  `tfsdk:"template_dir"`
	Exclude     types.List    `tfsdk:"exclude"`
	CreateOnly  types.Bool    `tfsdk:"create_only"`
}

func filesKind() kind {
	attributes := map[string]schema.Attribute{
		"directory": optionalString("The directory of the files, relative to `generated_path`. Defaults to `generated_path` itself."),
		"files": schema.DynamicAttribute{
			Optional: true,
			MarkdownDescription: "The files, by path within `directory`. A string is written byte for byte, " +
				"and an object or list as JSON or YAML, by the extension.",
		},
		"template_dir": optionalString("A local folder to take files from. Those ending in `.tmpl` are rendered with `values` " +
			"and lose the suffix; others are copied. An empty folder is an error. Modes are not copied: a new file is never executable."),
		"exclude": stringList("Globs with `**`, relative to `template_dir`, of files and folders to leave out, such as `**/*.md`. " +
			"What editors, systems and Terragrunt leave behind is always left out: " + choices(litter) + "."),
		"exclusive": flagAttribute(false, "Remove every other file below `directory` that has no owner's header, such as a person's or any JSON; the plan lists them first. "+
			"Kustomization indexes are spared. Refused at the repository's root."),
		"create_only":    createOnlyAttribute(),
		"keep_directory": flagAttribute(false, "Leave a `.gitkeep` when the directory would be empty, so that Argo CD and Flux still find the path."),
	}
	maps.Copy(attributes, templateAttributes())
	return kind{
		name:        "files",
		description: "A directory's worth of files, from `files`, `template_dir` or both. Each change is one commit, all or nothing.",
		attributes:  attributes,
		newModel:    func() model { return &filesModel{} },
	}
}

func (m *filesModel) createOnly() types.Bool { return m.CreateOnly }

func (m *filesModel) check() diag.Diagnostics {
	if !isSet(m.Files) && !isSet(m.TemplateDir) {
		return failure("Invalid file source", "Set `files`, `template_dir` or both.")
	}
	if len(texts(m.Exclude)) > 0 && !isSet(m.TemplateDir) {
		return invalid("exclude", errors.New("it has no effect without `template_dir`; remove it, or set that"))
	}
	if _, err := cleanGlobs(texts(m.Exclude)); err != nil {
		return invalid("exclude", err)
	}
	return m.checkTemplate("template_dir", m.TemplateDir)
}

func (m *filesModel) build(defaultsModel) (output, diag.Diagnostics) {
	folderKnown := isKnown(m.TemplateDir, m.Exclude)
	made := output{path: text(m.Directory), incomplete: isOpaque(m.Files) || !folderKnown}
	if !isSet(m.Files) && !isSet(m.TemplateDir) {
		return made, ignoredSource()
	}
	diags := m.addListedFiles(&made)
	if !diags.HasError() && isSet(m.TemplateDir) && folderKnown {
		diags = m.addFolder(&made)
	}
	return made, append(diags, m.checkSkipMarker(made)...)
}

func (m *filesModel) addListedFiles(made *output) diag.Diagnostics {
	files, isMap := entries(m.Files)
	if !isMap && isGiven(m.Files) {
		return invalid("files", errors.New(`it is not a map; write { "name.yaml" = … }`))
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		argument := fmt.Sprintf("files[%q]", name)
		value := underlying(files[name])
		file := outputFile{name: name, text: render.Unknown, unknown: !isKnown(value)}
		content, isString := value.(types.String)
		_, isList := elements(value)
		_, isObject := entries(value)
		var err error
		switch {
		case isOpaque(value):
		case !isSet(value) || !isString && !isList && !isObject:
			err = errors.New("it must be a string, an object or a list; to leave a file out, leave its key out")
		case isString:
			file.text = text(content)
			if diags := m.checkSyntax(argument, name, file.text); diags.HasError() {
				return diags
			}
		default:
			file.text, err = encodeObject(name, value)
		}
		if err != nil {
			return failure("Invalid files", argument+": "+err.Error())
		}
		if made.files = append(made.files, file); len(made.files) > edit.MaxFiles {
			break
		}
	}
	return nil
}

func encodeObject(path string, object attr.Value) (string, error) {
	value, err := plain(object, 0)
	if err != nil {
		return "", err
	}
	return render.Object(path, value)
}

func (m *filesModel) addFolder(made *output) diag.Diagnostics {
	template, diags := m.templater()
	if diags.HasError() {
		return diags
	}
	made.values = template.values
	sources, err := readFolder(text(m.TemplateDir), texts(m.Exclude))
	if err != nil {
		return invalid("template_dir", err)
	}
	for _, source := range sources {
		file := source
		if name, isTemplate := strings.CutSuffix(source.name, templateSuffix); isTemplate {
			file.name, file.unknown = name, !template.known
			if file.text, err = template.render(name, source.text); err != nil {
				return invalid("template_dir", fmt.Errorf("%s: %w", source.name, err))
			}
		}
		if !file.unknown {
			if diags := m.checkSyntax("template_dir", file.name, file.text); diags.HasError() {
				return diags
			}
		}
		made.files = append(made.files, file)
	}
	return nil
}

func (m *filesModel) imported(texts map[string]string) {
	of, values := map[string]attr.Type{}, map[string]attr.Value{}
	for name, text := range texts {
		of[name], values[name] = types.StringType, types.StringValue(text)
	}
	m.Files = types.DynamicValue(types.ObjectValueMust(of, values))
}
