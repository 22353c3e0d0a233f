/** The part of React Native's `Linking` that the app uses. */
export interface Linking {
  getInitialURL(): Promise<string | null>;
  addEventListener(type: 'url', listener: (event: { url: string }) => void): unknown;
}

export async function followLinks(linking: Linking, navigate: (url: string) => void): Promise<void> {
  linking.addEventListener('url', ({ url }) => navigate(url));
  const initial = await linking.getInitialURL();
  if (initial) navigate(initial);
}
