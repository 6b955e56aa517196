class Alarm:
    def __init__(self, probe, siren, limit):
        self.probe, self.siren, self.limit = probe, siren, limit

    def poll(self):
        heat = self.probe.read()
        if isinstance(heat, int) and heat > self.limit:
            self.siren.sound()
