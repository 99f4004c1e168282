package gitserver

import (
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"fmt"
	"net"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/commitbridge/terraform-provider-gitops/internal/testkit"
)

// SSHKey is a key pair made for one test.
type SSHKey struct {
	// Private is the text of the private key's file.
	Private string
	Public  ssh.PublicKey
}

// NewSSHKey makes an Ed25519 key, encrypted if there is a passphrase.
func NewSSHKey(tb testing.TB, passphrase string) SSHKey {
	tb.Helper()
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		tb.Fatal(err)
	}
	return EncodeSSHKey(tb, key, passphrase)
}

// EncodeSSHKey puts any kind of key into OpenSSH's format.
func EncodeSSHKey(tb testing.TB, key crypto.Signer, passphrase string) SSHKey {
	tb.Helper()
	block, err := ssh.MarshalPrivateKey(key, "")
	if passphrase != "" {
		block, err = ssh.MarshalPrivateKeyWithPassphrase(key, "", []byte(passphrase))
	}
	if err != nil {
		tb.Fatal(err)
	}
	public, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		tb.Fatal(err)
	}
	return SSHKey{string(pem.EncodeToMemory(block)), public}
}

// AuthorizedLine returns the public key as a line of authorized_keys.
func (k SSHKey) AuthorizedLine() string { return string(ssh.MarshalAuthorizedKey(k.Public)) }

// SSHServer is real OpenSSH in front of git-shell.
type SSHServer struct {
	// URL is the repository's ssh:// address, and Address the host and port.
	URL, Address string
	// KnownHosts is a known_hosts line for the first of HostKeys.
	KnownHosts string
	// HostKeys holds an Ed25519 and an RSA key.
	HostKeys []SSHKey
	// Key is a client key that the server accepts.
	Key SSHKey

	repo *Repo
	dir  string

	mu      sync.Mutex
	daemons []*exec.Cmd
	sockets []*net.TCPConn
}

// ServeSSH serves a repository until the test ends. Only NoFilter, V0Only and
// Config apply among the options. It needs sshd, so it is for acceptance tests.
func ServeSSH(tb testing.TB, repo *Repo, o Options) *SSHServer {
	tb.Helper()
	account, err := user.Current()
	repo.check(err)
	second, err := rsa.GenerateKey(rand.Reader, 2048)
	repo.check(err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	repo.check(err)

	s := &SSHServer{repo: repo, dir: tb.TempDir(), Address: listener.Addr().String(), Key: NewSSHKey(tb, "")}
	s.HostKeys = []SSHKey{NewSSHKey(tb, ""), EncodeSSHKey(tb, second, "")}
	s.URL = "ssh://" + account.Username + "@" + s.Address + repo.Dir
	s.KnownHosts = knownhosts.Line([]string{s.Address}, s.HostKeys[0].Public) + "\n"
	config := []string{
		"HostKey " + s.write("host0", s.HostKeys[0].Private),
		"HostKey " + s.write("host1", s.HostKeys[1].Private),
		"AuthorizedKeysFile " + s.write("authorized_keys", s.Key.AuthorizedLine()),
		"ForceCommand /bin/sh " + s.write("shell", fmt.Sprintf(". %s\nexec env %s %s shell -c \"$SSH_ORIGINAL_COMMAND\"\n",
			s.write("before", ""), shellWords(o.environment()), repo.git)),
		"StrictModes no", "PasswordAuthentication no", "KbdInteractiveAuthentication no",
		// Hosts have dropped SHA-1 signatures, so older OpenSSH must too.
		"HostKeyAlgorithms -ssh-rsa", "PubkeyAcceptedKeyTypes -ssh-rsa",
		"DisableForwarding yes", "PermitUserRC no",
	}
	if !o.V0Only {
		config = append(config, "AcceptEnv GIT_PROTOCOL")
	}
	sshd := append(s.program(tb), "-f", s.write("sshd_config", strings.Join(config, "\n")+"\n"), "-E", filepath.Join(s.dir, "log"))
	if out, err := exec.Command(sshd[0], append(sshd[1:], "-t")...).CombinedOutput(); err != nil {
		log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
		tb.Fatalf("sshd cannot run: %v\n%s%s", err, out, log)
	}

	var accepting sync.WaitGroup
	accepting.Go(func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			if err := s.handOver(conn.(*net.TCPConn), exec.Command(sshd[0], append(sshd[1:], "-i")...)); err != nil {
				tb.Error(err)
			}
		}
	})
	tb.Cleanup(func() {
		_ = listener.Close()
		accepting.Wait()
		s.Disconnect()
		for _, daemon := range s.daemons {
			_ = daemon.Wait() // a client that hangs up is a failure to sshd
		}
	})
	return s
}

// program returns the command that starts sshd. Under root, sshd needs an
// account and an empty directory to drop its privileges into. It gets them in a
// mount namespace of its own, which leaves the machine as it is.
func (s *SSHServer) program(tb testing.TB) []string {
	tb.Helper()
	sshd := testkit.Tool(tb, "sshd")
	if os.Geteuid() != 0 {
		return []string{sshd}
	}
	accounts := s.write("passwd", "root:*:0:0::"+s.dir+":/bin/sh\nsshd:*:65534:65534::/var/empty:/bin/false\n")
	const script = `mount --bind "$0" /etc/passwd &&
		mount -t tmpfs -o mode=755 none /var && mount -t tmpfs -o mode=755 none /run &&
		mkdir /var/empty /run/sshd && exec "$@"`
	return []string{testkit.Tool(tb, "unshare"), "--mount", "sh", "-c", script, accounts, sshd}
}

// handOver runs sshd as inetd would, so that no port has to be guessed.
func (s *SSHServer) handOver(conn *net.TCPConn, daemon *exec.Cmd) error {
	socket, err := conn.File()
	if err != nil {
		return err
	}
	defer socket.Close()
	daemon.Stdin, daemon.Stdout = socket, socket
	s.mu.Lock()
	defer s.mu.Unlock()
	if err := daemon.Start(); err != nil {
		return err
	}
	s.daemons, s.sockets = append(s.daemons, daemon), append(s.sockets, conn)
	return nil
}

// Connections returns how many connections have been made.
func (s *SSHServer) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.daemons)
}

// Disconnect breaks every open connection.
func (s *SSHServer) Disconnect() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, conn := range s.sockets {
		_ = conn.CloseRead()
		_ = conn.CloseWrite()
		_ = conn.Close()
	}
	s.sockets = nil
}

// Authorize makes the server accept these keys instead of Key.
func (s *SSHServer) Authorize(keys ...SSHKey) {
	var lines string
	for _, key := range keys {
		lines += key.AuthorizedLine()
	}
	s.write("authorized_keys", lines)
}

// Certify makes the server accept a new authority instead of Key, and returns
// that authority's certificate for a key and a user.
func (s *SSHServer) Certify(key SSHKey, principal string) string {
	authority := NewSSHKey(s.repo.tb, "")
	s.write("authorized_keys", "cert-authority "+authority.AuthorizedLine())
	public := s.write("user.pub", key.AuthorizedLine())
	s.repo.check(exec.Command(testkit.Tool(s.repo.tb, "ssh-keygen"), "-s", s.write("authority", authority.Private), "-I", "test", "-n", principal, public).Run())
	certificate, err := os.ReadFile(filepath.Join(s.dir, "user-cert.pub"))
	s.repo.check(err)
	return string(certificate)
}

// BeforeGit sets a shell script to run ahead of each command, which is in
// $SSH_ORIGINAL_COMMAND. It may refuse by exiting, as a forge would.
func (s *SSHServer) BeforeGit(script string) { s.write("before", script+"\n") }

func (s *SSHServer) write(name, content string) string {
	path := filepath.Join(s.dir, name)
	s.repo.check(os.WriteFile(path, []byte(content), 0o600))
	return path
}

func shellWords(words []string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}
