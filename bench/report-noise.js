// Errors and warnings that the machines of a healthy kops cluster print, with the lines that show their start.
const hex = (seed) => (Math.imul(seed + 1, 2654435761) >>> 0).toString(16).padStart(8, '0');
const zap = (level, fields) => JSON.stringify({ level, ts: '{iso}', ...fields });

const everyHost = () => true;
const controlPlane = (host) => host.startsWith('control-plane');
const only = (name) => (host) => host === name;

const every = (period) => (minute) => minute % period === 0;
const at =
  (...minutes) =>
  (minute) =>
    minutes.includes(minute);
const whileBooting = at(0, 1);

/** Each entry is `[hosts, minutes, file, message]`. A message is in a case's format, and may vary with a number. */
// prettier-ignore
export const NOISE = [
  // Only in the first two minutes.
  [everyHost, at(0), 'kern.log', () => 'piix4_smbus 0000:00:01.3: SMBus base address uninitialized - upgrade BIOS or use force_addr=0xaddr'],
  [everyHost, at(0), 'kern.log', () => "acpi PNP0A03:00: fail to add MMCONFIG information, can't access extended PCI configuration space under this bridge."],
  [everyHost, at(0), 'journal.log', () => 'google_guest_agent: ERROR oslogin.go:147 Error reloading service: Failed to reload-or-restart sshd.service: Unit sshd.service not found.'],
  [only('node-c'), at(0), 'kops-configuration.log', () => 'W{klog} executor.go:141] error running task "BootstrapClientTask/BootstrapClient" (9m50s remaining to succeed): Post "https://kops-controller.internal.demo.example:3988/bootstrap": dial tcp 10.0.16.2:3988: connect: connection refused'],
  [only('node-c'), at(1), 'kops-configuration.log', () => 'success'],
  [everyHost, at(0), 'containerd.log', () => 'time="{iso}" level=error msg="failed to load cni during init, please check CRI plugin status before setting up network for pods" error="cni config load failed: no network config found in /etc/cni/net.d: cni plugin not initialized: failed to load cni config"'],
  [everyHost, at(0), 'kubelet.log', () => 'E{klog} kubelet.go:1478] "Image garbage collection failed once. Stats initialization may not have completed yet" err="invalid capacity 0 on image filesystem"'],
  [everyHost, at(0), 'kubelet.log', () => 'E{klog} kubelet.go:2345] "Skipping pod synchronization" err="[container runtime status check may not have completed yet, PLEG is not healthy: pleg has yet to be successful]"'],
  [controlPlane, at(0), 'kubelet.log', (n, host) => `E{klog} kubelet_node_status.go:95] "Unable to register node with API server" err="Post \\"https://127.0.0.1/api/v1/nodes\\": dial tcp 127.0.0.1:443: connect: connection refused" node="${host}"`],
  [everyHost, whileBooting, 'kubelet.log', () => 'E{klog} kubelet.go:2901] "Container runtime network not ready" networkReady="NetworkReady=false reason:NetworkPluginNotReady message:Network plugin returns error: cni plugin not initialized"'],
  [controlPlane, at(0), 'kube-apiserver.log', () => 'W{klog} logging.go:55] [core] [Channel #1 SubChannel #2]grpc: addrConn.createTransport failed to connect to {Addr: "127.0.0.1:4001", ServerName: "127.0.0.1:4001", }. Err: connection error: desc = "transport: Error while dialing: dial tcp 127.0.0.1:4001: connect: connection refused"'],
  [controlPlane, at(0), 'kube-controller-manager.log', () => 'E{klog} leaderelection.go:436] error retrieving resource lock kube-system/kube-controller-manager: Get "https://127.0.0.1/apis/coordination.k8s.io/v1/namespaces/kube-system/leases/kube-controller-manager?timeout=5s": dial tcp 127.0.0.1:443: connect: connection refused'],
  [controlPlane, whileBooting, 'kube-scheduler.log', () => 'E{klog} reflector.go:158] "Unhandled Error" err="k8s.io/client-go/informers/factory.go:160: Failed to watch *v1.Node: failed to list *v1.Node: nodes is forbidden: User \\"system:kube-scheduler\\" cannot list resource \\"nodes\\" in API group \\"\\" at the cluster scope" logger="UnhandledError"'],
  [controlPlane, at(2), 'kube-scheduler.log', () => 'I{klog} shared_informer.go:320] Caches are synced for client-ca::kube-system::extension-apiserver-authentication::client-ca-file'],

  // On every node of a role, and regularly.
  [everyHost, every(1), 'kubelet.log', (n) => `E{klog} log.go:32] "ContainerStatus from runtime service failed" err="rpc error: code = NotFound desc = an error occurred when try to find container \\"${hex(n).repeat(8)}\\": not found" containerID="${hex(n).repeat(8)}"`],
  [everyHost, every(2), 'containerd.log', (n) => `time="{iso}" level=warning msg="cleaning up after shim disconnected" id=${hex(n).repeat(8)} namespace=k8s.io`],
  [everyHost, every(3), 'containerd.log', (n) => `time="{iso}" level=error msg="ContainerStatus for \\"${hex(n).repeat(8)}\\" failed" error="rpc error: code = NotFound desc = an error occurred when try to find container \\"${hex(n).repeat(8)}\\": not found"`],
  [everyHost, every(2), 'journal.log', () => 'sshd: error: kex_exchange_identification: Connection closed by remote host'],
  [controlPlane, every(1), 'kube-apiserver.log', (n) => `I{klog} log.go:245] http: TLS handshake error from 192.0.2.${n % 250}:${40000 + n}: EOF`],
  [controlPlane, every(2), 'kube-apiserver.log', () => 'W{klog} watcher.go:338] watch chan error: etcdserver: mvcc: required revision has been compacted'],
  [controlPlane, every(1), 'etcd.log', () => 'I{klog} peers.go:116] found peer etcd-a addresses [10.0.16.2:3996]'],

  // On one node. Only the leader runs the controllers and schedules, and only some pods misbehave.
  [only('control-plane-b'), every(2), 'kube-controller-manager.log', (n) => `E{klog} replica_set.go:560] "Unhandled Error" err="sync \\"shop/cart-${hex(n)}\\" failed with Operation cannot be fulfilled on replicasets.apps \\"cart-${hex(n)}\\": the object has been modified; please apply your changes to the latest version and try again" logger="UnhandledError"`],
  [only('control-plane-b'), at(6, 13), 'kube-scheduler.log', (n) => `E{klog} framework.go:1305] "Plugin Failed" err="pods \\"report-${hex(n)}\\" not found" plugin="DefaultBinder" pod="shop/report-${hex(n)}" node="node-b"`],
  [only('control-plane-a'), at(4, 9, 14), 'etcd.log', (n) => zap('warn', { caller: 'etcdserver/util.go:170', msg: 'apply request took too long', took: `${105 + (n % 60)}.2ms`, 'expected-duration': '100ms', prefix: 'read-only range ', request: 'key:"/registry/health" ', response: 'range_response_count:0 size:5' })],
  [only('control-plane-b'), at(5, 12), 'kube-apiserver.log', () => 'E{klog} status.go:71] "Unhandled Error" err="apiserver received an error that is not an metav1.Status: &errors.errorString{s:\\"context canceled\\"}: context canceled" logger="UnhandledError"'],
  [only('node-b'), at(3, 8, 14), 'kubelet.log', (n) => `W{klog} manager.go:1169] Failed to process watch event {EventType:0 Name:/kubepods.slice/cri-containerd-${hex(n).repeat(8)}.scope WatchSource:0}: task ${hex(n).repeat(8)} not found: not found`],
  [only('node-a'), at(7, 11), 'kubelet.log', (n) => `E{klog} upgradeaware.go:427] Error proxying data from client to backend: readfrom tcp 127.0.0.1:${41000 + n}->127.0.0.1:39211: write tcp 127.0.0.1:${41000 + n}->127.0.0.1:39211: write: broken pipe`],
  [only('node-c'), at(9), 'kern.log', () => 'hrtimer: interrupt took 4312876 ns'],
  [only('node-c'), at(10), 'journal.log', () => 'google_guest_agent: ERROR main.go:190 Error watching metadata: context deadline exceeded (Client.Timeout exceeded while awaiting headers)'],
  [only('node-b'), at(5, 6, 13), 'journal.log', (n) => `sshd: Invalid user admin from 198.51.100.${n % 250} port ${50000 + n}`],
];
