package kube

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"os/exec"
	"strings"
	"testing"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
)

// Object holds the fields of a Secret, ConfigMap, ServiceAccount or Service
// that the provider writes. A Secret's Data is decoded.
type Object struct {
	Kind     string
	Metadata struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	Data                         map[string]string
	ImagePullSecrets             []struct{ Name string }
	AutomountServiceAccountToken *bool
	Spec                         struct{ Type, ExternalName string }
}

// Kubectl runs kubectl against the server with input on its standard input,
// and returns its standard output. The error holds what kubectl complained of.
func (s *Server) Kubectl(tb testing.TB, input string, args ...string) (string, error) {
	tb.Helper()
	cmd := exec.CommandContext(tb.Context(), testkit.Tool(tb, "kubectl"),
		append([]string{"--server=" + s.url, "--certificate-authority=" + s.certificate(), "--token=" + s.token}, args...)...)
	var complaint strings.Builder
	// A home of its own keeps kubectl from the user's clusters and cache.
	cmd.Env, cmd.Stdin, cmd.Stderr = append(testkit.ShortLived(), "HOME="+s.dir), strings.NewReader(input), &complaint
	output, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("kubectl %s: %w: %s", strings.Join(args, " "), err, complaint.String())
	}
	return string(output), nil
}

// Apply runs `kubectl apply` with the flags, which must succeed, and returns
// the object as the server now has it, less kubectl's own annotation.
func (s *Server) Apply(tb testing.TB, manifest string, flags ...string) Object {
	tb.Helper()
	if _, err := s.Kubectl(tb, manifest, append([]string{"apply", "--validate=strict", "--filename=-"}, flags...)...); err != nil {
		tb.Fatal(err)
	}
	live, err := s.Kubectl(tb, manifest, "get", "--output=json", "--filename=-")
	if err != nil {
		tb.Fatal(err)
	}
	var list struct{ Items []json.RawMessage }
	if err := json.Unmarshal([]byte(live), &list); err != nil || len(list.Items) != 1 {
		tb.Fatalf("want a list of one object, got %s (%v)", live, err)
	}
	object := decode(tb, list.Items[0])
	delete(object.Metadata.Annotations, "kubectl.kubernetes.io/last-applied-configuration")
	return object
}

// DryRun has the server parse and validate the creation of a core object, and
// returns what it would store.
func (s *Server) DryRun(tb testing.TB, kind, namespace, manifest string) (Object, error) {
	tb.Helper()
	path := "/api/v1/namespaces/" + url.PathEscape(namespace) + "/" + strings.ToLower(kind) + "s?dryRun=All&fieldValidation=Strict"
	body, err := s.request(tb, http.MethodPost, path, manifest)
	if err != nil {
		return Object{}, err
	}
	return decode(tb, body), nil
}

func (s *Server) request(tb testing.TB, method, path, body string) ([]byte, error) {
	request, err := http.NewRequestWithContext(tb.Context(), method, s.url+path, strings.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+s.token)
	request.Header.Set("Content-Type", "application/yaml")
	response, err := s.client.Do(request)
	if err != nil {
		return nil, err
	}
	defer func() { _ = response.Body.Close() }()
	reply, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode >= http.StatusMultipleChoices {
		err = fmt.Errorf("%s: %.1000s", response.Status, reply)
	}
	return reply, err
}

func decode(tb testing.TB, text []byte) Object {
	tb.Helper()
	var object Object
	if err := json.Unmarshal(text, &object); err != nil {
		tb.Fatal(err)
	}
	if object.Kind == "Secret" {
		var secret struct{ Data map[string][]byte }
		if err := json.Unmarshal(text, &secret); err != nil {
			tb.Fatal(err)
		}
		for key, value := range secret.Data {
			object.Data[key] = string(value)
		}
	}
	return object
}
