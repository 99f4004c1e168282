package e2e_test

import "testing"

const clusterWarning = "can delete workloads"

func TestClusterPlanWarnsOfWhatCanDeleteWorkloads(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		declare := func(lines ...string) {
			s.declare(typedLater, block("gitops_cluster", "prod", append(lines, typedRemote)...))
		}
		const labels = `labels = { enable_karpenter = true }`
		declare(labels)
		wantUnsaid(t, s.Apply(), clusterWarning)

		declare(`labels = { enable_karpenter = true, team = "shop" }`)
		wantUnsaid(t, s.Plan(), clusterWarning)

		declare(`labels = local.yes ? { enable_karpenter = true } : {}`)
		wantSaid(t, s.Plan("-replace=terraform_data.later"), clusterWarning, `"enable_karpenter" may be removed`)

		declare(`annotations = { late = local.word }`)
		wantSaid(t, s.Plan("-replace=terraform_data.later"), clusterWarning, `"enable_karpenter" is removed`)

		declare(labels, typedToken)
		switched := s.applyMaking(1)
		wantSaid(t, switched, "kind from Secret to ExternalSecret")
		wantUnsaid(t, switched, "is removed")

		declare(labels)
		wantSaid(t, s.Plan(), "kind from ExternalSecret to Secret")

		s.declare()
		wantSaid(t, s.Plan(), "Removing a cluster leaves its workloads running", "switch the cluster's labels off")
		s.wantNeverRemoved("generated/clusters/prod.yaml")
	})
}

func TestClusterDefaultsFollowItsName(t *testing.T) {
	onOneCLI(t, func(t *testing.T, s *site) {
		s.declare(block("gitops_cluster", "a", `name = "old"`, `path = "custom.yaml"`, `secret_name = "custom"`))
		s.Apply()
		s.declare(block("gitops_cluster", "a", `name = "new"`))
		wantSaid(t, s.applyMaking(1), "Changing name "+clusterWarning)
		s.wantPaths("generated/clusters/new.yaml")
		values := s.Resource("gitops_cluster.a").AttributeValues
		for name, want := range map[string]string{
			"path": "clusters/new.yaml", "secret_name": "new", "namespace": "argocd", "environment": "dev", "server": "https://kubernetes.default.svc",
		} {
			if values[name] != want {
				t.Errorf("%s is %v, want %s", name, values[name], want)
			}
		}
	})
}

func TestClusterImportMakesNoCommit(t *testing.T) {
	onSampledCLIs(t, func(t *testing.T, s *site) {
		cluster := block("gitops_cluster", "prod", typedRemote, typedMetadata, typedToken)
		s.declare(cluster)
		s.Apply()

		fresh := s.neighbour(s.owner)
		fresh.declare(cluster, "import {\n to = gitops_cluster.prod\n id = \"clusters/prod.yaml\"\n}")
		wantUnsaid(t, fresh.applyMaking(0), clusterWarning)
		fresh.PlanIsClean()
	})
}
