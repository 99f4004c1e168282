package forges

import (
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"

	"code.gitea.io/sdk/gitea"
)

const (
	giteaBot = "bot"
	// nobody runs Gitea when the tests run as root, which it refuses.
	nobody = 65534

	giteaConfig = `RUN_MODE = prod
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = %d
DOMAIN = 127.0.0.1
LOCAL_ROOT_URL = http://127.0.0.1:%[1]d/
OFFLINE_MODE = true
DISABLE_SSH = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 60000
[repository]
ROOT = %s
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2$1$32
[oauth2]
ENABLED = false
[actions]
ENABLED = false
[cron.update_checker]
ENABLED = false
[indexer]
ISSUE_INDEXER_TYPE = db
[queue]
TYPE = channel
; A channel can go on counting a finished check as queued, and the pull request then never merges.
[queue.pr_patch_checker]
TYPE = level
[api]
MAX_RESPONSE_ITEMS = 2
[log]
LEVEL = Warn
`
)

// giteaServer is shared by the tests of one binary.
type giteaServer struct {
	dir, url, password, token string
	process                   *exec.Cmd
	// stdin ends the server when it is closed, as it is when this process ends in any way.
	stdin interface{ Close() error }
}

var sharedGitea = struct {
	once   sync.Once
	server giteaServer
	err    error
}{}

func runningGitea(binary string) (*giteaServer, error) {
	sharedGitea.once.Do(func() { sharedGitea.err = sharedGitea.server.start(binary) })
	return &sharedGitea.server, sharedGitea.err
}

func (s *giteaServer) command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir = s.dir
	// Each push starts the program again for each of its hooks, which inherit this.
	cmd.Env = append(testkit.ShortLived(), "HOME="+s.dir, "GITEA_WORK_DIR="+s.dir, "USER=gitea", "PATH="+os.Getenv("PATH"))
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if os.Geteuid() == 0 {
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: nobody, Gid: nobody}
	}
	return cmd
}

// install copies the binary, because an unprivileged user cannot reach root's tool cache.
func (s *giteaServer) install(binary string) (err error) {
	if s.dir, err = os.MkdirTemp("", "gitops-test-gitea-"); err != nil {
		return err
	}
	port, err := testkit.FreePort()
	if err != nil {
		return err
	}
	s.url, s.password = fmt.Sprint("http://127.0.0.1:", port), rand.Text()
	program, err := os.ReadFile(binary)
	config := filepath.Join(s.dir, "app.ini")
	err = errors.Join(err, os.WriteFile(filepath.Join(s.dir, "gitea"), program, 0o755),
		os.WriteFile(config, fmt.Appendf(nil, giteaConfig, port, s.repositories()), 0o600))
	if os.Geteuid() == 0 {
		err = errors.Join(err, os.Chown(s.dir, nobody, nobody), os.Chown(config, nobody, nobody))
	}
	return err
}

func (s *giteaServer) repositories() string { return filepath.Join(s.dir, "repositories") }

func (s *giteaServer) start(binary string) (err error) {
	if err := s.install(binary); err != nil {
		return err
	}
	// The shell outlives the test binary just long enough to clear up, so no TestMain has to.
	s.process = s.command("sh", "-c", `"$PWD/gitea" -c "$PWD/app.ini" web >log 2>&1 & read -r _; kill -9 $!; wait; rm -rf "$PWD"`)
	if s.stdin, err = s.process.StdinPipe(); err != nil {
		return err
	}
	if err := s.process.Start(); err != nil {
		return err
	}
	if err := eventually(s.healthy); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		return fmt.Errorf("starting Gitea: %w\n%s", err, log)
	}
	for _, user := range []string{Reviewer, giteaBot} {
		out, err := s.command(filepath.Join(s.dir, "gitea"), "-c", filepath.Join(s.dir, "app.ini"), "admin", "user", "create", "--admin",
			"--username", user, "--password", s.password, "--email", user+"@example.com", "--must-change-password=false").CombinedOutput()
		if err != nil {
			return fmt.Errorf("creating a Gitea user: %w\n%s", err, out)
		}
	}
	return s.populate()
}

func (s *giteaServer) healthy() error {
	resp, err := http.Get(s.url + "/api/v1/version")
	if err != nil {
		return err
	}
	return resp.Body.Close()
}

func (s *giteaServer) as(user string) *gitea.Client {
	// It cannot fail: without a version it asks the server nothing.
	c, _ := gitea.NewClient(s.url, gitea.SetBasicAuth(user, s.password), gitea.SetGiteaVersion(""))
	return c
}

func (s *giteaServer) populate() error {
	alice := s.as(Reviewer)
	if _, _, err := alice.CreateOrg(gitea.CreateOrgOption{Name: owner, Visibility: gitea.VisibleTypePublic}); err != nil {
		return err
	}
	team, _, err := alice.CreateTeam(owner, gitea.CreateTeamOption{
		Name: strings.TrimPrefix(Team, owner+"/"), Permission: gitea.AccessModeWrite, IncludesAllRepositories: true,
		Units: []gitea.RepoUnitType{gitea.RepoUnitCode, gitea.RepoUnitPulls},
	})
	if err != nil {
		return err
	}
	if _, err := alice.AddTeamMember(team.ID, giteaBot); err != nil {
		return err
	}
	// The scopes are those that the guide asks for.
	token, _, err := s.as(giteaBot).CreateAccessToken(gitea.CreateAccessTokenOption{
		Name: "provider", Scopes: []gitea.AccessTokenScope{"write:repository", "write:issue"},
	})
	if err != nil {
		return err
	}
	s.token = token.Token
	return nil
}

// eventually repeats try, since Gitea does much of its work in background queues.
func eventually(try func() error) error {
	for deadline := time.Now().Add(3 * time.Minute); ; time.Sleep(200 * time.Millisecond) {
		if err := try(); err == nil || time.Now().After(deadline) {
			return err
		}
	}
}
