package edit

import (
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/go-git/go-git/v5/plumbing/format/gitattributes"

	"github.com/commitbridge/terraform-provider-gitops/internal/guard"
)

const attributesFile = ".gitattributes"

// attributeRule is one line of a .gitattributes.
type attributeRule struct {
	gitattributes.MatchAttribute
	file string
	line int
}

// attribute is the value of one attribute for a path, and the rule that gave it.
type attribute struct {
	gitattributes.Attribute
	rule attributeRule
}

// attributeRules reads the rules for some paths, in rising order of precedence.
func (d *draft) attributeRules(ctx context.Context, paths []string) ([]attributeRule, error) {
	files := filesAbove(paths, []string{attributesFile})
	texts, err := d.texts(ctx, files...)
	if err != nil || len(texts) == 0 {
		return nil, err
	}
	slices.SortFunc(files, func(a, b string) int { return len(a) - len(b) })
	builtIn, _ := gitattributes.ParseAttributesLine("[attr]binary -diff -merge -text", nil, true)
	rules := []attributeRule{{MatchAttribute: builtIn}}
	for _, file := range files {
		for i, line := range strings.Split(strings.TrimPrefix(texts[file], "\ufeff"), "\n") {
			// Git passes over a line that it cannot read, too.
			if rule, err := gitattributes.ParseAttributesLine(line, nil, file == attributesFile); err == nil && rule.Name != "" {
				rules = append(rules, attributeRule{rule, file, i + 1})
			}
		}
	}
	return rules, nil
}

// matches stands in for go-git's matcher, which lets an earlier line win, does not
// backtrack after **, and panics on a pattern that ends in a slash.
func (r attributeRule) matches(file string) bool {
	name, below := Within(Parent(r.file), file)
	if !strings.Contains(r.Name, "/") {
		name = path.Base(name)
	}
	pattern := strings.NewReplacer("{", `\{`, "}", `\}`).Replace(strings.TrimPrefix(r.Name, "/"))
	// To doublestar, "a/**" is "a" too.
	if strings.HasSuffix(pattern, "/**") {
		pattern += "/*"
	}
	matched, _ := doublestar.Match(pattern, name)
	return below && matched
}

func attributesOf(rules []attributeRule, file string) map[string]attribute {
	found := map[string]attribute{}
	for _, rule := range rules {
		if rule.Pattern == nil || !rule.matches(file) {
			continue
		}
		for _, given := range rule.Attributes {
			found[given.Name()] = attribute{given, rule}
			for _, macro := range rules {
				if macro.Pattern == nil && macro.Name == given.Name() && given.IsSet() {
					for _, implied := range macro.Attributes {
						found[implied.Name()] = attribute{implied, rule}
					}
				}
			}
		}
	}
	return found
}

// asStored returns text with the line ends that `git add` would store.
func asStored(attributes map[string]attribute, text string) string {
	kind, hasKind := attributes["text"]
	if !hasKind || kind.IsUnspecified() {
		kind, hasKind = attributes["crlf"]
	}
	hasKind = hasKind && !kind.IsUnspecified()
	eol, hasEOL := attributes["eol"]
	normal := strings.ReplaceAll(text, "\r\n", "\n")
	switch {
	case hasKind && kind.IsUnset(), !hasKind && (!hasEOL || eol.Value() != "lf" && eol.Value() != "crlf"):
		return text
	case hasKind && kind.Value() == "auto" && strings.ContainsAny(normal, "\r\x00"):
		// Git takes it for binary.
		return text
	}
	return normal
}

// AsStored gives files the line ends that the .gitattributes of the tree, or among them, ask for.
func (e *Editor) AsStored(ctx context.Context, tree Tree, files []guard.File) ([]guard.File, error) {
	d := e.newDraft(tree)
	for _, file := range files {
		if path.Base(file.Path) == attributesFile {
			d.set(file.Path, put(file.Text))
		}
	}
	rules, err := d.attributeRules(ctx, pathsOf(files))
	files = slices.Clone(files)
	for i, file := range files {
		files[i].Text = asStored(attributesOf(rules, file.Path), file.Text)
	}
	return files, err
}

// checkAttributes refuses what Git would have stored in another form.
func (s *step) checkAttributes(ctx context.Context) error {
	paths := slices.Concat(pathsOf(s.written), s.outcome.Indexes)
	rules, err := s.draft.attributeRules(ctx, paths)
	if err != nil || len(rules) == 0 {
		return err
	}
	for _, file := range paths {
		if filter, found := attributesOf(rules, file)["filter"]; found && filter.Value() != "" {
			return refuse("Path is under a Git filter", "%s has filter=%s, by the rule %q on line %d of %s. The provider runs no filters, "+
				"so it would commit plain text where Git expects something else. Choose another path, or exempt this one with -filter.",
				file, filter.Value(), filter.rule.Name, filter.rule.line, filter.rule.file)
		}
	}
	for _, file := range s.written {
		if !s.Undecided[file.Path] && asStored(attributesOf(rules, file.Path), file.Text) != file.Text {
			return &Refusal{OutOfDate, fmt.Sprintf("A .gitattributes now asks for other line ends in %s. Plan again.", file.Path)}
		}
	}
	return nil
}
