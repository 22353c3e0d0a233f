"""The fixtures themselves: a client reaches the scripted model, and nothing else."""

from clients import ClientCase


class Fixtures(ClientCase):
    def test_loopback_is_the_only_network(self):
        self.assertEqual(self.spawn("cat", "/proc/net/route").expect(0).out.splitlines()[1:], [])

    def test_a_client_follows_the_script(self):
        self.use("claude")
        self.serve({"say": "Scripted."})
        self.assertEqual(self.spawn("claude", "-p", stdin="A question").expect(0).out, "Scripted.\n")
        self.assertTrue(self.model_saw("A question"))
