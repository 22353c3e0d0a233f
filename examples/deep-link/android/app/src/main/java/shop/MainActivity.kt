package shop

import android.content.Intent
import com.facebook.react.ReactActivity

class MainActivity : ReactActivity() {
    override fun getMainComponentName() = "shop"

    override fun onNewIntent(intent: Intent) {
        super.onNewIntent(intent)
    }
}
