package manifest_test

import (
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/commitbridge/terraform-provider-gitops/internal/manifest"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
	"github.com/commitbridge/terraform-provider-gitops/internal/testkit/kube"
)

func TestAccAPIServer(t *testing.T) {
	testkit.Acceptance(t)
	server := kube.Start(t)
	t.Run("accepts whatever we accept", func(t *testing.T) { acceptsWhatWeAccept(t, server) })
	t.Run("has the same size limits", func(t *testing.T) { sameSizeLimits(t, server) })
	for _, mode := range []string{"--server-side=false", "--server-side=true"} {
		t.Run("drops removed keys with "+mode, func(t *testing.T) { dropsRemovedKeys(t, server, mode) })
	}
}

func dropsRemovedKeys(t *testing.T, server *kube.Server, mode string) {
	in := scoped(manifest.Cluster{Name: "prod", Namespace: new("ssa-" + strings.TrimPrefix(mode, "--server-side="))})
	want := pairs{"name": "prod", "server": manifest.InClusterServer, "project": "platform", "namespaces": "shop,web", "clusterResources": "true", "shard": "0"}
	for _, remove := range []func(){
		func() {},
		func() { in.Project = ""; delete(want, "project") },
		func() { in.Shard = nil; delete(want, "shard") },
		func() { in.ClusterResources = false; delete(want, "clusterResources") },
		func() { in.Namespaces = nil; delete(want, "namespaces") },
	} {
		remove()
		got := server.Apply(t, accepted(t, in), mode).Data
		if !strings.Contains(got["config"], "tlsClientConfig") {
			t.Errorf("config is %q", got["config"])
		}
		delete(got, "config")
		same(t, want, got)
	}

	// The reason for using data: the plainer form keeps the key.
	plain := "apiVersion: v1\nkind: Secret\nmetadata: {name: plain, namespace: " + *in.Namespace + "}\nstringData:\n  name: a\n"
	server.Apply(t, plain+"  project: b\n", mode)
	same(t, []string{"name", "project"}, slices.Sorted(maps.Keys(server.Apply(t, plain, mode).Data)))
}

func sameSizeLimits(t *testing.T, server *kube.Server) {
	for over := range 2 {
		for _, in := range []builder{
			annotated("a", strings.Repeat("x", 256<<10-1+over)),
			configMap(manifest.Metadata{}, pairs{"key": strings.Repeat("x", 1<<20+over)}),
		} {
			m := build(in)
			text, err := m.Text(m.DefaultPath)
			if err != nil {
				t.Fatal(err)
			}
			_, err = server.DryRun(t, "ConfigMap", app.Namespace, text)
			if refused := over > 0; refused != (err != nil) || refused != (len(m.Problems) > 0) {
				t.Errorf("%d over the limit: we say %q, the server says %v", over, m.Problems, err)
			}
		}
	}
}

// The server takes a Service name that starts with a digit, as 1.36 does by default.
func acceptsWhatWeAccept(t *testing.T, server *kube.Server) {
	g := generator{rand.New(rand.NewPCG(1, 2))}
	tried := map[string]int{}
	each := testkit.Size(500, 1500)
	for range 4 * each {
		in := g.input()
		m := build(in)
		if len(m.Problems) > 0 {
			continue
		}
		text, want := accepted(t, in), expected(in)
		tried[want.Kind]++
		got, err := server.DryRun(t, want.Kind, want.Metadata.Namespace, text)
		if err != nil {
			t.Fatalf("%v\n%s", err, text)
		}
		if want.Kind == "Secret" {
			delete(got.Data, "config")
		}
		if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
			t.Fatalf("(-want +got):\n%s\n%s", diff, text)
		}
	}
	t.Log("accepted:", tried)
	for _, kind := range []string{"ConfigMap", "Secret", "Service", "ServiceAccount"} {
		if tried[kind] < each/15 || tried[kind] > each*4/5 {
			t.Errorf("%d of about %d %s inputs were accepted: the generator no longer straddles the rules", tried[kind], each, kind)
		}
	}
}

// expected says what the server should hold, from the input alone.
func expected(in builder) (want kube.Object) {
	describe := func(kind string, id manifest.Identity, meta manifest.Metadata) {
		want.Kind, want.Metadata.Name, want.Metadata.Namespace = kind, id.Name, id.Namespace
		want.Metadata.Labels, want.Metadata.Annotations = meta.Labels, meta.Annotations
	}
	switch in := in.(type) {
	case manifest.ConfigMap:
		describe("ConfigMap", in.Identity, in.Metadata)
		want.Data = in.Data
	case manifest.ExternalName:
		describe("Service", in.Identity, in.Metadata)
		want.Spec.Type, want.Spec.ExternalName = "ExternalName", in.Hostname
	case manifest.ServiceAccount:
		describe("ServiceAccount", in.Identity, in.Metadata)
		want.ImagePullSecrets = []struct{ Name string }{{in.ImagePullSecrets[0]}}
	case manifest.Cluster:
		labels := pairs{"cluster_name": in.Name, "environment": *in.Environment, "enable_argocd": "true", "argocd.argoproj.io/secret-type": "cluster"}
		annotations := pairs{"cluster_name": in.Name, "environment": *in.Environment}
		maps.Copy(labels, in.Labels)
		maps.Copy(annotations, in.Annotations)
		describe("Secret", manifest.Identity{Name: in.Name, Namespace: *in.Namespace}, manifest.Metadata{Labels: labels, Annotations: annotations})
		want.Data = pairs{"name": in.Name, "server": manifest.InClusterServer, "namespaces": in.Namespaces[0]}
	}
	return want
}

// generator makes inputs on both sides of Kubernetes' rules.
type generator struct{ *rand.Rand }

func (g generator) pick(choices ...string) string { return choices[g.IntN(len(choices))] }

func (g generator) word() string {
	switch g.IntN(12) {
	case 0:
		return strings.Repeat("a", []int{62, 63, 64, 252, 253, 254}[g.IntN(6)])
	case 1, 2:
		return g.pick("", "a", "1", "a.b") + g.pick("", "-", "_", ".", "..", "/", "A", "é", "\u212a", " ", ":", "\n") + g.pick("", "b", "2")
	default:
		return g.pick("app", "a-b", "on", "y", "no", "null", "true", "e5", "1e5", "012345678901", "0x1f", "2024-01-01")
	}
}

func (g generator) key() string {
	if g.IntN(8) == 0 {
		return "service" + g.pick(".beta.kubernetes.io/load-balancer-source-ranges", ".kubernetes.io/topology-mode", ".kubernetes.io/topology-aware-hints")
	}
	return g.pick("", "", "", "example.com/", "Example.com/", g.word()+"/") + g.word()
}

func (g generator) text() string {
	var text strings.Builder
	for range g.IntN(5) {
		text.WriteString(g.pick(g.word(), "\n", "\r\n", "\t", " ", "#", ": ", "- ", "---", `"`, "'", `\`, "~", "<<", "{{", "\x00", "\x7f", "\u0085", "\u2028", "\ufeff", "😀"))
	}
	return text.String()
}

func (g generator) pairs(key, value func() string) pairs {
	made := pairs{}
	for range g.IntN(3) {
		made[key()] = value()
	}
	return made
}

func (g generator) input() builder {
	id := manifest.Identity{Name: g.word(), Namespace: g.word()}
	meta := manifest.Metadata{Labels: g.pairs(g.key, g.word), Annotations: g.pairs(g.key, g.text)}
	switch g.IntN(4) {
	case 0:
		return manifest.ConfigMap{Identity: id, Metadata: meta, Data: g.pairs(g.word, g.text)}
	case 1:
		return manifest.ExternalName{Identity: id, Metadata: meta, Hostname: g.word() + g.pick("", ".", "..", ".example.com", ".example.com.")}
	case 2:
		return manifest.ServiceAccount{Identity: id, Metadata: meta, ImagePullSecrets: []string{g.word()}}
	default:
		return manifest.Cluster{Name: id.Name, Namespace: &id.Namespace, Metadata: meta, Environment: new(g.word()), Namespaces: []string{g.word()}}
	}
}
