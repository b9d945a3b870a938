const SECRET_FOLDER = /^\.(ssh|aws|gnupg|azure|kube|secrets)$/i;
const TEMPLATE = /[._-](example|sample|template|tmpl|tpl|dist|schema|d\.ts)(\.|$)/i;
const KEY_STORE = /\.(pem|key|p8|p12|pfx|ppk|jks|keystore|kdbx|ovpn)$/i;

const SECRET_FILES = [
  /^\.env([._-].*|rc(\..*)?)?$|\.env$|^\.(flaskenv|dev\.vars(\..*)?)$/i,
  /\.(tfvars|tfvars\.json|tfstate)$/i,
  /^id_(rsa|dsa|ecdsa|ed25519)([_-][\w-]*)?$/i,
  /^([._]netrc|\.(npmrc|pypirc|pgpass|my\.cnf|htpasswd|git-credentials|dockercfg|s3cfg|boto|vault-token)|kubeconfig)$/i,
  /^\.?(secrets?|credentials)((\.\w+)?\.(json|ya?ml|toml|ini|txt|xml|csv|properties))?$/i,
  /^(client[_-]secret|service[_-]?account).*\.json$/i,
];

/** Whether a path is a usual home of keys or passwords. Templates and source code that merely sound so are not. */
export function isSecret(path: string, isFolder: boolean): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1).replace(/(~|\.(bak|backup|old|orig|swp))$/i, "");
  if (isFolder) return SECRET_FOLDER.test(name);
  if (KEY_STORE.test(name) || /(^|\/)\.docker\/config\.json$/i.test(path)) return true;
  return SECRET_FILES.some((pattern) => pattern.test(name)) && !TEMPLATE.test(name);
}
