/** The user that kops picks for an image, given as a name, as `project/name` or as a URL. Only the name counts. */
export function sshUsernameForImage(image: string): 'ubuntu' | 'admin' {
  const name = image.slice(image.lastIndexOf('/') + 1);
  return name.toLowerCase().startsWith('ubuntu') ? 'ubuntu' : 'admin';
}
