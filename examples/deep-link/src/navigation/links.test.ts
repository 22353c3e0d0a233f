import { followLinks } from './links';

const ORDER = 'shop://orders/7';

function launch(initial: string | null) {
  const navigate = jest.fn();
  let listener: (event: { url: string }) => void;
  const ready = followLinks(
    { getInitialURL: async () => initial, addEventListener: (_, added) => (listener = added) },
    navigate,
  );
  return { navigate, ready, open: (url: string) => listener({ url }) };
}

test('a cold start follows its link', async () => {
  const app = launch(ORDER);
  await app.ready;
  expect(app.navigate.mock.calls).toEqual([[ORDER]]);
});

test('a cold start navigates once when the link also arrives as an event', async () => {
  const app = launch(ORDER);
  app.open(ORDER);
  await app.ready;
  expect(app.navigate.mock.calls).toEqual([[ORDER]]);
});

test('the same link opened later navigates again', async () => {
  const app = launch(ORDER);
  await app.ready;
  app.open(ORDER);
  expect(app.navigate).toHaveBeenCalledTimes(2);
});
